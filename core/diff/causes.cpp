#include "core/diff/causes.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/commonest.h"

namespace opdiff {
namespace {

// How far a constant may lie behind its casts and broadcasts.
constexpr int kMostLiteralSteps = 4;

// All of it happens on the side after.
class CauseFinder {
 public:
  explicit CauseFinder(const Diff& diff) : diff_(diff), module_(diff.module(kAfter)) {}

  absl::flat_hash_map<NodeId, NodePair> run() && {
    std::vector<NodeId> retyped;
    for (NodeId node = 0; node < module_.nodes().size(); ++node) {
      if (isRetyped(node)) retyped.push_back(node);
    }
    if (retyped.empty()) return {};
    // Neither the causes nor who gets a shared follower may depend on the file's order.
    std::ranges::sort(retyped, {}, [this](NodeId node) { return std::pair(module_.node(node).name.view(), node); });
    isReached_.resize(module_.nodes().size());
    isEntered_.resize(module_.graphs().size());
    std::vector<bool> isFed(module_.nodes().size());
    spread(retyped, [&](NodeId /*from*/, NodeId to) { isFed[to] = true; });

    isReached_.assign(isReached_.size(), false);
    isEntered_.assign(isEntered_.size(), false);
    causes_.assign(module_.nodes().size(), {kNone, kNone});
    std::vector<NodeId> firsts;
    std::ranges::copy_if(retyped, std::back_inserter(firsts),
                         [&](NodeId node) { return !isFed[node] && !isLiteral(node); });
    startFrom(firsts);
    for (const NodeId node : retyped) {
      if (!isFed[node] && !isReached_[node]) followUser(node);
    }
    absl::flat_hash_map<NodeId, NodePair> found;
    for (const NodeId node : retyped) {
      if (isReached_[node] && causes_[node][kAfter] != node) found[node] = causes_[node];
    }
    return found;
  }

 private:
  NodePair pairOf(NodeId node) const { return {diff_.partner(kAfter, node), node}; }

  bool isRetyped(NodeId node) const {
    if (diff_.status(kAfter, node) != NodeStatus::kChanged) return false;
    return std::ranges::any_of(diff_.changes(kAfter, node), [](const Change& change) {
      const auto [before, after] = change.types;
      return change.kind == ChangeKind::kType && before != nullptr && after != nullptr && before->shape != after->shape;
    });
  }

  // It has no type of its own that could have changed, or it is new.
  bool handsOn(NodeId id) const {
    const Node& node = module_.node(id);
    return diff_.status(kAfter, id) == NodeStatus::kAdded || node.isTerminator || node.opClass == OpClass::kTuple ||
           node.opClass == OpClass::kResult || node.opClass == OpClass::kLoopBack;
  }

  bool isLiteral(NodeId node) const {
    for (int step = 0; step < kMostLiteralSteps && module_.dataInputs(node).size() == 1; ++step)
      node = module_.dataInputs(node).front().producer;
    return module_.dataInputs(node).empty() && module_.node(node).opClass != OpClass::kParameter &&
           module_.callees(node).empty();
  }

  // The nodes that its value goes to next, also across a border.
  template <typename Visit>
  void forEachNext(NodeId node, Visit visit) {
    for (const EdgeId id : module_.outputs(node)) {
      const Edge& edge = module_.edge(id);
      if (edge.isControl()) continue;
      visit(edge.consumer);
      for (const Callee& callee : module_.callees(edge.consumer)) {
        if (isEntered_[callee.graph]) continue;
        isEntered_[callee.graph] = true;
        for (const NodeId parameter : module_.graph(callee.graph).parameters) visit(parameter);
      }
    }
    const Node& own = module_.node(node);
    const std::vector<NodeId>& roots = module_.graph(own.graph).roots;
    if (own.opClass != OpClass::kResult && (roots.empty() || roots.front() != node)) return;
    for (const NodeId caller : module_.callers(own.graph)) visit(caller);
  }

  // Breadth first. Calls `onStep(from, to)` for each step to a node that is retyped or hands on, before it is reached.
  template <typename OnStep>
  void spread(std::vector<NodeId> queue, OnStep onStep) {
    for (const NodeId node : queue) isReached_[node] = true;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      forEachNext(queue[i], [&, from = queue[i]](NodeId to) {
        if (!isRetyped(to) && !handsOn(to)) return;
        onStep(from, to);
        if (!isReached_[to]) queue.push_back(to);
        isReached_[to] = true;
      });
    }
  }

  // The node itself, unless it reads a node that only one side has.
  NodePair causeAt(NodeId node) const {
    const NodePair pair = pairOf(node);
    for (const Side side : {kAfter, kBefore}) {
      for (const Edge& edge : diff_.module(side).dataInputs(pair[side])) {
        const NodeStatus status = diff_.status(side, edge.producer);
        if (status != NodeStatus::kAdded && status != NodeStatus::kRemoved) continue;
        if (diff_.module(side).node(edge.producer).opClass != OpClass::kConstant)
          return oriented(side, edge.producer, kNone);
      }
    }
    return pair;
  }

  void startFrom(const std::vector<NodeId>& firsts) {
    for (const NodeId node : firsts) causes_[node] = causeAt(node);
    spread(firsts, [this](NodeId from, NodeId to) {
      if (!isReached_[to]) causes_[to] = causes_[from];
    });
  }

  // A constant takes the type of what it is combined with. If that has no cause, the constant is one.
  void followUser(NodeId literal) {
    std::vector<NodeId> own{literal};
    NodePair cause = pairOf(literal);
    causes_[literal] = cause;
    spread(own, [&](NodeId from, NodeId to) {
      if (!isReached_[to]) {
        causes_[to] = causes_[from];
        own.push_back(to);
      } else if (cause == pairOf(literal)) {
        cause = causes_[to];
      }
    });
    for (const NodeId node : own) causes_[node] = cause;
  }

  const Diff& diff_;
  const Module& module_;
  std::vector<bool> isReached_;
  // By graph.
  std::vector<bool> isEntered_;
  std::vector<NodePair> causes_;
};

}  // namespace

Causes::Causes(const Diff& diff) : causes_(CauseFinder(diff).run()) {
  for (const auto& [follower, cause] : causes_) ++followers_[cause];
}

std::int64_t Causes::followersOf(std::span<const NodePair> nodes) const {
  std::int64_t count = 0;
  for (const NodePair& node : nodes) {
    if (const auto found = followers_.find(node); found != followers_.end()) count += found->second;
  }
  return count;
}

std::vector<Start> startsOf(const Diff& diff, const EditLines& lines) {
  const Causes causes(diff);
  if (causes.empty()) return {};
  std::vector<Start> starts;
  absl::flat_hash_map<NodePair, std::size_t> byCause;
  for (const Rewrite& rewrite : diff.rewrites()) {
    std::map<std::string, std::size_t> byLine;
    for (const NodePair& node : rewrite.patches | std::views::join) {
      const std::int64_t followers = causes.followersOf({&node, 1});
      if (followers == 0) continue;
      Provenance provenance = lines.of({&node, 1});
      const auto [entry, isNew] = byLine.try_emplace(std::string(provenance.location()), starts.size());
      if (isNew) starts.push_back({.rewrite = &rewrite, .provenance = std::move(provenance)});
      starts[entry->second].nodes.push_back(node);
      starts[entry->second].followers += followers;
      byCause[node] = entry->second;
    }
  }
  std::vector<std::map<const Rewrite*, std::int64_t>> sequels(starts.size());
  for (const Rewrite& rewrite : diff.rewrites()) {
    for (const NodePair& node : rewrite.patches | std::views::join) {
      const auto start = causes.follows(node) ? byCause.find(causes.causeOf(node)) : byCause.end();
      if (start != byCause.end()) ++sequels[start->second][&rewrite];
    }
  }
  for (std::size_t i = 0; i < starts.size(); ++i)
    starts[i].sequel = sequels[i].empty() ? starts[i].rewrite : commonestFirst(sequels[i]).front().first;
  std::ranges::stable_sort(starts, std::greater(), &Start::followers);
  return starts;
}

}  // namespace opdiff
