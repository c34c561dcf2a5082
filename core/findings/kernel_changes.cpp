#include "core/findings/kernel_changes.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/commonest.h"
#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/diff/plumbing.h"
#include "core/findings/site_ops.h"
#include "core/graph/borders.h"
#include "core/graph/cost_rules.h"

namespace opdiff {
namespace {

// An overlap is lost if less than one part in this many of the work beside it is left.
constexpr double kLostOverlapShare = 10;
constexpr int kMostAsyncUpdates = 8;

// "all-reduce" for its start too, and for a start that wraps one.
std::string_view collectiveKind(const Module& module, NodeId node) {
  const std::span<const Callee> callees = module.callees(node);
  if (module.node(node).opClass != OpClass::kCollective && !callees.empty() &&
      !module.graph(callees.front().graph).roots.empty())
    node = module.graph(callees.front().graph).roots.front();
  const std::string_view op = module.node(node).op.view();
  return op.ends_with("-start") ? op.substr(0, op.rfind('-')) : op;
}

struct Transfer {
  NodeId start = kNone;
  // What runs between its start and its end.
  std::int64_t kernels = 0;
  double work = 0;
};

// By kind, site and bytes, each list in the order of running.
using Transfers = std::map<std::tuple<std::string_view, SiteId, std::int64_t>, std::vector<Transfer>>;

// The node that ends what this one starts, or itself.
NodeId endOfAsync(const Module& module, NodeId start) {
  NodeId at = start;
  for (int step = 0; step < kMostAsyncUpdates && habitsOf(module, start).startsAsync && !module.outputs(at).empty();
       ++step) {
    for (const EdgeId edge : module.outputs(at)) {
      if (!module.edge(edge).isControl() && habitsOf(module, module.edge(edge).consumer).endsAsync)
        return module.edge(edge).consumer;
    }
    at = module.edge(module.outputs(at).front()).consumer;
  }
  return start;
}

void addTransfers(Side side, const Costs& costs, const Graph& graph, Sites& sites, Transfers& transfers) {
  const Module& module = costs.module();
  const auto isTransfer = [&](NodeId node) {
    return (module.node(node).opClass == OpClass::kCollective || habitsOf(module, node).startsAsync) &&
           costs.inclusive(Metric::kCollectives, node) > 0;
  };
  if (!graph.scheduled || std::ranges::none_of(graph.nodes, isTransfer)) return;
  // Of all that runs before each node.
  absl::flat_hash_map<NodeId, Transfer> sums;
  Transfer sum;
  for (const NodeId node : graph.nodes) {
    sums[node] = sum;
    const Node& own = module.node(node);
    const OpHabits habits = habitsOf(module, node);
    if (isPlumbing(own) || own.opClass == OpClass::kCollective || habits.startsAsync || habits.endsAsync) continue;
    ++sum.kernels;
    sum.work += static_cast<double>(costs.inclusive(Metric::kFlops, node)) +
                static_cast<double>(costs.inclusive(Metric::kBytesAccessed, node));
  }
  for (const NodeId node : graph.nodes) {
    if (!isTransfer(node)) continue;
    const Transfer from = sums[node];
    const Transfer to = sums[endOfAsync(module, node)];
    transfers[{collectiveKind(module, node), sites.of(side, module, node), costs.inclusive(Metric::kCollectives, node)}]
        .push_back({node, to.kernels - from.kernels, to.work - from.work});
  }
}

// An op, as it is known on both sides.
using OpMark = std::tuple<SiteId, std::string_view, bool>;
using KernelsByOps = std::map<std::set<OpMark>, Sided<std::vector<NodeId>>>;

void addKernels(Side side, const Module& module, Sites& sites, KernelsByOps& kernels) {
  std::map<NodeId, std::set<OpMark>> marks;
  for (NodeId node = 0; node < module.nodes().size(); ++node) {
    if (!isAuthored(module, node) || lacksOwnLine(module, node) || module.node(node).law == Law::kBarrier ||
        isReducer(module, module.node(node).graph))
      continue;
    marks[kernelOf(module, node)].emplace(sites.of(side, module, node), sites.nameOf(module, node),
                                          sites.contextOf(module, node).isForward());
  }
  for (const auto& [kernel, ops] : marks) kernels[ops][side].push_back(kernel);
}

}  // namespace

std::vector<KernelChange> lostOverlaps(const Sided<const Costs*>& costs, Sites& sites) {
  Sided<Transfers> transfers;
  for (const Side side : kSides) {
    if (costs[side]->total(Metric::kCollectives).value_or(Figure()).amount == 0) return {};
    for (const Graph& graph : costs[side]->module().graphs())
      addTransfers(side, *costs[side], graph, sites, transfers[side]);
  }
  std::map<std::string_view, std::pair<KernelChange, std::int64_t>> byKind;
  for (const auto& [key, before] : transfers[kBefore]) {
    const std::vector<Transfer>& after = transfers[kAfter][key];
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      if (before[i].kernels == 0 || (after[i].kernels > 0 && kLostOverlapShare * after[i].work >= before[i].work))
        continue;
      auto& [change, kernels] = byKind[std::get<0>(key)];
      change.nodes[kBefore].push_back(before[i].start);
      change.nodes[kAfter].push_back(after[i].start);
      kernels += before[i].kernels;
    }
  }
  std::vector<KernelChange> changes;
  for (auto& [kind, entry] : byKind) {
    auto& [change, kernels] = entry;
    const std::int64_t count = std::ssize(change.nodes[kAfter]);
    const std::string bytes = byteSize(costs[kAfter]->rollUp(Metric::kCollectives, change.nodes[kAfter]));
    change.title = (count == 1 ? "" : withCommas(count) + " × ") + std::string(kind) + " no longer overlaps compute (" +
                   bytes + ", hidden behind " + counted(kernels, "kernel") + " before)";
    changes.push_back(std::move(change));
  }
  return changes;
}

std::vector<KernelChange> splitFusions(const Sided<const Costs*>& costs, Sites& sites) {
  KernelsByOps kernels;
  for (const Side side : kSides) addKernels(side, costs[side]->module(), sites, kernels);
  std::map<OpMark, std::vector<const KernelsByOps::value_type*>> newByFirstOp;
  for (const auto& entry : kernels) {
    if (entry.second[kAfter].size() > entry.second[kBefore].size())
      newByFirstOp[*entry.first.begin()].push_back(&entry);
  }
  std::vector<KernelChange> changes;
  for (const auto& [ops, nodes] : kernels) {
    if (ops.size() < 2 || nodes[kAfter].size() >= nodes[kBefore].size()) continue;
    KernelChange change{.nodes = nodes};
    std::set<OpMark> covered;
    std::int64_t parts = 0;
    for (const OpMark& op : ops) {
      for (const auto* part : newByFirstOp[op]) {
        if (!std::ranges::includes(ops, part->first)) continue;
        ++parts;
        covered.insert(part->first.begin(), part->first.end());
        change.nodes[kAfter].insert(change.nodes[kAfter].end(), part->second[kAfter].begin(),
                                    part->second[kAfter].end());
      }
    }
    if (parts < 2 || covered != ops) continue;
    const std::int64_t count = std::ssize(nodes[kBefore]) - std::ssize(nodes[kAfter]);
    change.title = (count == 1 ? "a fusion" : withCommas(count) + " fusions") + " split in " + withCommas(parts);
    changes.push_back(std::move(change));
  }
  return changes;
}

std::string newCollectivesText(const Sided<const Costs*>& costs, const Sided<std::vector<NodeId>>& nodes) {
  std::map<std::string_view, std::int64_t> growth;
  for (const Side side : kSides) {
    for (const NodeId node : nodes[side]) {
      const std::int64_t runs = std::min<std::int64_t>(costs[side]->runs(node), 1 << 30);
      growth[collectiveKind(costs[side]->module(), node)] += side == kAfter ? runs : -runs;
    }
  }
  Sided<std::string> lists;
  for (const auto& [kind, count] : commonestFirst(growth)) {
    std::string& list = lists[count > 0 ? kAfter : kBefore];
    if (count != 0)
      list += (list.empty() ? "" : ", ") + withCommas(std::abs(count)) + (count > 0 ? " more " : " fewer ") +
              std::string(kind);
  }
  const std::string& told = lists[kAfter].empty() ? lists[kBefore] : lists[kAfter];
  return told.empty() ? "" : told + " a step";
}

}  // namespace opdiff
