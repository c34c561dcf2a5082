#include "core/diff/causes.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "core/base/commonest.h"
#include "core/diff/plumbing.h"

namespace opdiff {
namespace {

// How far a constant may lie behind its casts and broadcasts.
constexpr int kMostLiteralSteps = 4;
// A new cast that retypes at most this many nodes before it meets an earlier change was only made to fit that one.
constexpr std::size_t kMostNodesOfFittingCast = 3;

// All of it happens on the side after. A node is disturbed if it is retyped or a new cast.
class CauseFinder {
 public:
  explicit CauseFinder(const Diff& diff) : diff_(diff), module_(diff.module(kAfter)) {}

  absl::flat_hash_map<NodeId, NodePair> run() && {
    std::vector<NodeId> disturbed;
    for (NodeId node = 0; node < module_.nodes().size(); ++node) {
      if (isDisturbed(node)) disturbed.push_back(node);
    }
    if (std::ranges::none_of(disturbed, [this](NodeId node) { return isRetyped(node); })) return {};
    startAfresh();
    std::vector<bool> isFed(module_.nodes().size());
    spread(disturbed, [&](NodeId /*from*/, NodeId to) { isFed[to] = true; });

    // A file lists its nodes as they were traced, so of two that could explain a change, the first does.
    std::vector<std::tuple<bool, bool, NodeId>> firsts;
    for (const NodeId node : disturbed) {
      if (!isFed[node]) firsts.emplace_back(onlyConforms(node), module_.node(node).graph != module_.entry(), node);
    }
    std::ranges::sort(firsts);
    startAfresh();
    causes_.assign(module_.nodes().size(), kNoCause);
    for (const auto& [conforms, isInCallee, node] : firsts) {
      if (!isReached_[node]) startFrom(node, conforms, /*mayLead=*/!conforms || std::get<0>(firsts.front()));
    }
    absl::flat_hash_map<NodeId, NodePair> found;
    for (const NodeId node : disturbed) {
      if (isRetyped(node) && causes_[node] != kNoCause && causes_[node][kAfter] != node) found[node] = causes_[node];
    }
    return found;
  }

 private:
  static constexpr NodePair kNoCause{kNone, kNone};

  void startAfresh() {
    isReached_.assign(module_.nodes().size(), false);
    isEntered_.assign(module_.graphs().size(), false);
  }

  bool isRetyped(NodeId node) const {
    if (diff_.status(kAfter, node) != NodeStatus::kChanged) return false;
    return std::ranges::any_of(diff_.changes(kAfter, node), [](const Change& change) {
      const auto [before, after] = change.types;
      return change.kind == ChangeKind::kType && before != nullptr && after != nullptr && before->shape != after->shape;
    });
  }

  bool isNewCast(NodeId node) const {
    if (diff_.status(kAfter, node) != NodeStatus::kAdded || module_.dataInputs(node).size() != 1) return false;
    const Type* from = module_.typeOf(module_.dataInputs(node).front().source());
    const Type* to = module_.typeOf({node});
    return from != nullptr && to != nullptr && from->dimensions == to->dimensions && from->element != to->element &&
           module_.callees(node).empty();
  }

  bool isDisturbed(NodeId node) const { return isRetyped(node) || isNewCast(node); }

  // It has no type of its own that could have changed, or is new, or lies between two casts of one source line, as a
  // mean that is summed up in a wider type does.
  bool handsOn(NodeId from, NodeId to) const {
    const Node& node = module_.node(to);
    if (diff_.status(kAfter, to) == NodeStatus::kAdded || node.isTerminator || node.opClass == OpClass::kTuple ||
        node.opClass == OpClass::kResult || node.opClass == OpClass::kLoopBack)
      return true;
    return !isRetyped(from) && node.origin.frame != kNoFrame && node.origin.frame == module_.node(from).origin.frame;
  }

  // Its type is taken from elsewhere in the source: it is a constant, a broadcast or part of a gradient.
  bool onlyConforms(NodeId node) const {
    const Node& own = module_.node(node);
    if (own.opClass == OpClass::kParameter) return !module_.callers(own.graph).empty();
    if (isPlumbing(own) || isBackward(module_, node)) return true;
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

  // Breadth first. Calls `onStep(from, to)` for each step that a change can take, before `to` counts as reached.
  template <typename OnStep>
  void spread(std::vector<NodeId> queue, OnStep onStep) {
    for (const NodeId node : queue) isReached_[node] = true;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      forEachNext(queue[i], [&, from = queue[i]](NodeId to) {
        if (!isRetyped(to) && !handsOn(from, to)) return;
        onStep(from, to);
        if (!isReached_[to]) queue.push_back(to);
        isReached_[to] = true;
      });
    }
  }

  // The node itself, unless it reads, or used to read, a node that only one side has.
  NodePair causeAt(NodeId node) const {
    const NodePair pair{diff_.partner(kAfter, node), node};
    for (const Side side : {kAfter, kBefore}) {
      for (const Edge& edge :
           pair[kBefore] == kNone ? std::span<const Edge>() : diff_.module(side).dataInputs(pair[side])) {
        const NodeStatus status = diff_.status(side, edge.producer);
        const bool isLone = status == NodeStatus::kAdded || status == NodeStatus::kRemoved;
        if (isLone && !isPlumbing(diff_.module(side).node(edge.producer))) return oriented(side, edge.producer, kNone);
      }
    }
    return pair;
  }

  void startFrom(NodeId first, bool conforms, bool mayLead) {
    std::vector<NodeId> own{first};
    NodePair met = kNoCause;
    spread(own, [&](NodeId /*from*/, NodeId to) {
      if (!isReached_[to]) own.push_back(to);
      if (isReached_[to] && met == kNoCause) met = causes_[to];
    });
    const bool fits = conforms || (isNewCast(first) && own.size() <= kMostNodesOfFittingCast + 1);
    const NodePair cause = fits && met != kNoCause ? met : mayLead ? causeAt(first) : kNoCause;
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
