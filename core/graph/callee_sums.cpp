// A walk from each graph is quadratic in the depth of the calls. Instead, the call graph is cut into trees at the
// graphs that several others call. A tree is summed from its leaves, and which trees a graph reaches is found as bits,
// for 64 trees at a time.
#include "core/graph/callee_sums.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "core/base/grouped.h"
#include "core/graph/dependency_order.h"

namespace opdiff {
namespace {

using TreeBits = std::uint64_t;
constexpr std::size_t kTreesAtOnce = 64;

Grouped<GraphId> callingGraphs(const Module& module) {
  std::vector<Grouped<GraphId>::Keyed> calls;
  std::vector<GraphId> lastCallee(module.graphs().size(), kNone);
  for (GraphId callee = 0; callee < lastCallee.size(); ++callee) {
    for (const NodeId node : module.callers(callee)) {
      const GraphId caller = module.node(node).graph;
      if (std::exchange(lastCallee[caller], callee) != callee) calls.emplace_back(callee, caller);
    }
  }
  return {lastCallee.size(), calls};
}

// Gives each graph the bits of its callees too. Only recursion takes a graph up twice.
void spreadToCallers(const Grouped<GraphId>& callers, std::vector<GraphId> pending, std::vector<TreeBits>& bits) {
  std::vector<bool> isPending(bits.size(), true);
  for (std::size_t i = 0; i < pending.size(); ++i) {
    const GraphId graph = pending[i];
    isPending[graph] = false;
    if (bits[graph] == 0) continue;
    for (const GraphId caller : callers[graph]) {
      if ((bits[graph] & ~bits[caller]) == 0) continue;
      bits[caller] |= bits[graph];
      if (!isPending[caller]) pending.push_back(caller);
      isPending[caller] = true;
    }
  }
}

// Sums any choice of some trees a binary digit at a time, which takes a few steps however many are chosen.
class TreeSums {
 public:
  void add(TreeBits tree, std::uint64_t sum) {
    digits_.resize(std::max<std::size_t>(digits_.size(), std::bit_width(sum)));
    for (std::size_t digit = 0; digit < digits_.size(); ++digit) digits_[digit] |= (sum >> digit & 1U) != 0 ? tree : 0;
  }

  std::int64_t of(TreeBits trees) const {
    std::int64_t sum = 0;
    for (const TreeBits digit : digits_ | std::views::reverse) sum = 2 * sum + std::popcount(digit & trees);
    return sum;
  }

 private:
  std::vector<TreeBits> digits_;
};

}  // namespace

std::vector<std::int64_t> sumsWithCallees(const Module& module, std::span<const std::int64_t> counts) {
  const Grouped<GraphId> callers = callingGraphs(module);
  const std::vector<GraphId> order = calleesFirst(module);
  // A recursive call starts a tree too, since its caller does not come later in the order.
  std::vector<GraphId> rootOf(order.size(), kNone);
  for (const GraphId graph : order | std::views::reverse) {
    const bool isOwned = callers[graph].size() == 1 && rootOf[callers[graph][0]] != kNone;
    rootOf[graph] = isOwned ? rootOf[callers[graph][0]] : graph;
  }
  std::vector<std::int64_t> subtrees(counts.begin(), counts.end());
  std::vector<GraphId> calledRoots;
  for (const GraphId graph : order) {
    if (subtrees[graph] == 0 || callers[graph].empty()) continue;
    if (rootOf[graph] == graph) {
      calledRoots.push_back(graph);
    } else {
      subtrees[callers[graph][0]] += subtrees[graph];
    }
  }

  std::vector<std::int64_t> sums = subtrees;
  for (std::size_t first = 0; first < calledRoots.size(); first += kTreesAtOnce) {
    std::vector<TreeBits> own(order.size());
    TreeSums trees;
    for (std::size_t i = first; i < std::min(first + kTreesAtOnce, calledRoots.size()); ++i) {
      own[calledRoots[i]] = TreeBits{1} << (i - first);
      trees.add(own[calledRoots[i]], subtrees[calledRoots[i]]);
    }
    std::vector<TreeBits> reached = own;
    spreadToCallers(callers, order, reached);
    for (const GraphId graph : order) {
      if (reached[graph] == 0) continue;
      const bool reachesOwnTree = (reached[graph] & own[rootOf[graph]]) != 0;
      sums[graph] += trees.of(reached[graph]) - (reachesOwnTree ? subtrees[graph] : 0);
    }
  }
  return sums;
}

}  // namespace opdiff
