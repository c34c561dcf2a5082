#include "core/diff/rewrites/patches.h"

#include <algorithm>

#include "core/diff/dependency_order.h"

namespace opdiff {
namespace {

using PatchId = std::uint32_t;

bool isCaller(const Node& node) { return node.opClass == OpClass::kFusion || node.opClass == OpClass::kCall; }

bool isOnlyRewiring(const Change& change) {
  return change.kind == ChangeKind::kInputs || change.kind == ChangeKind::kControl ||
         change.kind == ChangeKind::kOperandOrder;
}

// Each step claims nodes that no earlier step has, the most telling explanation first.
class PatchFinder {
 public:
  explicit PatchFinder(const Diff& diff) : diff_(diff) {
    for (const Side side : kSides) {
      patchOf_[side].assign(diff.module(side).nodes().size(), kNone);
      for (NodeId node = 0; node < patchOf_[side].size(); ++node) {
        if (diff.status(side, node) != NodeStatus::kSame) flagged_[side].push_back(node);
      }
    }
  }

  std::vector<Patch> run() && {
    if (flagged_[kBefore].empty() && flagged_[kAfter].empty()) return {};
    for (const Side side : kSides) surveyGraphs(side);
    claimCallers(kAfter);
    claimCallers(kBefore);
    claimChangedOps();
    claimMoves();
    claimReplacedValues();
    claimInlinedCopies();
    for (const Side side : kSides) claimDeadEnds(side);
    claimEdits();
    for (const Side side : kSides) claimLoneGraphs(side);
    claimRewiredUsers();
    return std::move(patches_);
  }

 private:
  const Module& module(Side side) const { return diff_.module(side); }
  bool isLone(Side side, NodeId node) const {
    return diff_.partner(side, node) == kNone && diff_.status(side, node) != NodeStatus::kSame;
  }
  bool has(Side side, NodeId node, ChangeKind kind) const { return findChange(diff_, side, node, kind) != nullptr; }
  bool isClaimed(Side side, NodeId node) const { return patchOf_[side][node] != kNone; }
  bool isInLoneGraph(Side side, NodeId node) const {
    return diff_.graphPartner(side, module(side).node(node).graph) == kNone;
  }

  void claim(Side side, NodeId node, PatchId patch) {
    if (isClaimed(side, node) || diff_.status(side, node) == NodeStatus::kSame) return;
    NodePair pair{};
    pair[side] = node;
    pair[otherSide(side)] = diff_.partner(side, node);
    for (const Side each : kSides) {
      if (pair[each] != kNone) patchOf_[each][pair[each]] = patch;
    }
    patches_[patch].nodes.push_back(pair);
  }

  PatchId open(PatchKind kind, Side side, NodeId head) {
    const auto patch = static_cast<PatchId>(patches_.size());
    patches_.push_back({kind});
    claim(side, head, patch);
    return patch;
  }

  void spreadFrom(Side side, NodeId node) { frontier_.emplace_back(side, node); }

  // Breadth first from all patches at once, so that a shared node goes to the nearest.
  void spread() {
    for (std::size_t i = 0; i < frontier_.size(); ++i) {
      const auto [side, node] = frontier_[i];
      const std::span<const Edge> inputs = module(side).dataInputs(node);
      for (auto edge = inputs.rbegin(); edge != inputs.rend(); ++edge) {
        if (!isLone(side, edge->producer) || isClaimed(side, edge->producer)) continue;
        claim(side, edge->producer, patchOf_[side][node]);
        spreadFrom(side, edge->producer);
      }
    }
    frontier_.clear();
  }

  // Finds the graphs that share work with a graph of the other side that is not their partner.
  void surveyGraphs(Side side) {
    for (const Side each : kSides) crossesBorder_[each].resize(module(each).graphs().size());
    const Side other = otherSide(side);
    for (const NodeId node : flagged_[side]) {
      const NodeId match = isLone(side, node) ? diff_.counterpart(side, node) : diff_.partner(side, node);
      if (match == kNone || module(side).node(node).opClass == OpClass::kParameter) continue;
      const GraphId graph = module(side).node(node).graph;
      const GraphId otherGraph = module(other).node(match).graph;
      if (diff_.graphPartner(side, graph) == otherGraph) continue;
      crossesBorder_[side][graph] = true;
      crossesBorder_[other][otherGraph] = true;
    }
  }

  bool isNewCaller(Side side, NodeId node) const {
    if (!isCaller(module(side).node(node)) || isClaimed(side, node)) return false;
    if (isLone(side, node)) return true;
    return has(side, node, ChangeKind::kOp) && !isCaller(module(otherSide(side)).node(diff_.partner(side, node)));
  }

  void claimCallers(Side side) {
    for (const GraphId graph : calleesFirst(module(side))) {
      if (!crossesBorder_[side][graph]) continue;
      for (const NodeId caller : module(side).callers(graph)) {
        if (!isNewCaller(side, caller)) continue;
        const PatchId patch = open(side == kAfter ? PatchKind::kOutlining : PatchKind::kInlining, side, caller);
        if (!isLone(side, caller)) spreadFrom(otherSide(side), diff_.partner(side, caller));
        if (!callerPatches_[side].empty() && callerPatches_[side].back().first == graph) continue;
        callerPatches_[side].emplace_back(graph, patch);
        if (diff_.graphPartner(side, graph) == kNone) claimGraph(side, graph, patch);
      }
    }
  }

  void claimGraph(Side side, GraphId graph, PatchId patch) {
    const std::vector<NodeId>& nodes = module(side).graph(graph).nodes;
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) claim(side, *node, patch);
  }

  void claimChangedOps() {
    for (const NodeId node : flagged_[kBefore]) {
      if (isClaimed(kBefore, node) || !has(kBefore, node, ChangeKind::kOp)) continue;
      open(PatchKind::kReplacement, kBefore, node);
      spreadFrom(kBefore, node);
      spreadFrom(kAfter, diff_.partner(kBefore, node));
    }
    spread();
  }

  bool isUnclaimedMove(NodeId after) const {
    return !isClaimed(kAfter, after) && has(kAfter, after, ChangeKind::kMoved);
  }

  void claimMoves() {
    const auto oldGraph = [this](NodeId after) { return module(kBefore).node(diff_.partner(kAfter, after)).graph; };
    for (auto head = flagged_[kAfter].rbegin(); head != flagged_[kAfter].rend(); ++head) {
      if (!isUnclaimedMove(*head)) continue;
      const PatchId patch = open(PatchKind::kMove, kAfter, *head);
      for (std::size_t i = 0; i < patches_[patch].nodes.size(); ++i) {
        for (const Edge& edge : module(kAfter).dataInputs(patches_[patch].nodes[i][kAfter])) {
          if (isUnclaimedMove(edge.producer) && oldGraph(edge.producer) == oldGraph(*head)) {
            claim(kAfter, edge.producer, patch);
          }
        }
      }
    }
  }

  // One value of the other: the patch of either takes both.
  void claimReplacement(NodePair values) {
    PatchId patch = kNone;
    for (const Side side : kSides) {
      if (values[side] == kNone) continue;
      const bool explains = isLone(side, values[side]) || has(side, values[side], ChangeKind::kMoved);
      if (explains && isClaimed(side, values[side])) patch = patchOf_[side][values[side]];
    }
    for (const Side side : kSides) {
      const NodeId node = values[side];
      if (node == kNone || !isLone(side, node) || isClaimed(side, node)) continue;
      if (patch == kNone) patch = open(PatchKind::kReplacement, side, node);
      claim(side, node, patch);
      spreadFrom(side, node);
    }
  }

  void claimReplacedInputs(NodePair user) {
    Sided<std::vector<NodeId>> sources;
    for (const Side side : kSides) {
      for (const Edge& edge : module(side).dataInputs(user[side])) {
        if (diff_.isEdgeChanged(side, module(side).idOf(edge))) sources[side].push_back(edge.producer);
      }
    }
    const std::size_t count = std::max(sources[kBefore].size(), sources[kAfter].size());
    for (const Side side : kSides) sources[side].resize(count, kNone);
    for (std::size_t i = 0; i < count; ++i) claimReplacement({sources[kBefore][i], sources[kAfter][i]});
  }

  void claimReplacedValues() {
    for (const NodeId node : flagged_[kBefore]) {
      if (!isLone(kBefore, node)) claimReplacedInputs({node, diff_.partner(kBefore, node)});
    }
    for (GraphId graph = 0; graph < module(kBefore).graphs().size(); ++graph) {
      if (diff_.graphPartner(kBefore, graph) == kNone) continue;
      const std::vector<NodeId>& before = module(kBefore).graph(graph).results;
      const std::vector<NodeId>& after = module(kAfter).graph(diff_.graphPartner(kBefore, graph)).results;
      for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) claimReplacement({before[i], after[i]});
    }
    spread();
  }

  // What was copied from a callee, or merged into one, and is not reached from the call's result.
  void claimInlinedCopies() {
    for (const Side side : kSides) {
      const Side other = otherSide(side);
      std::vector<PatchId> patchOfCallee(module(other).graphs().size(), kNone);
      for (const auto& [graph, patch] : callerPatches_[other]) patchOfCallee[graph] = patch;
      for (const NodeId node : flagged_[side]) {
        const NodeId origin = diff_.counterpart(side, node);
        const PatchId patch = origin == kNone ? kNone : patchOfCallee[module(other).node(origin).graph];
        if (patch != kNone) claim(side, node, patch);
      }
    }
  }

  void claimDeadEnds(Side side) {
    const auto isLeft = [&](NodeId node) {
      return isLone(side, node) && !isClaimed(side, node) && !isInLoneGraph(side, node);
    };
    std::vector<NodeId> heads;
    for (const NodeId node : flagged_[side]) {
      const auto feedsAnother = [&](EdgeId id) {
        return !module(side).edge(id).isControl() && isLeft(module(side).edge(id).consumer);
      };
      if (isLeft(node) && std::ranges::none_of(module(side).outputs(node), feedsAnother)) heads.push_back(node);
    }
    for (const NodeId head : heads) {
      open(PatchKind::kReplacement, side, head);
      spreadFrom(side, head);
    }
    spread();
    // A cycle has no end.
    for (const NodeId node : flagged_[side]) {
      if (!isLeft(node)) continue;
      open(PatchKind::kReplacement, side, node);
      spreadFrom(side, node);
      spread();
    }
  }

  void claimEdits() {
    for (const NodeId node : flagged_[kBefore]) {
      if (isClaimed(kBefore, node) || std::ranges::all_of(diff_.changes(kBefore, node), isOnlyRewiring)) continue;
      open(PatchKind::kEdit, kBefore, node);
    }
  }

  // A graph that only one side has goes with a caller that explains it, or else is a patch of its own.
  void claimLoneGraphs(Side side) {
    const std::vector<GraphId> order = calleesFirst(module(side));
    for (auto graph = order.rbegin(); graph != order.rend(); ++graph) {
      if (diff_.graphPartner(side, *graph) != kNone) continue;
      const std::vector<NodeId>& nodes = module(side).graph(*graph).nodes;
      const auto left = std::find_if(nodes.rbegin(), nodes.rend(),
                                     [&](NodeId node) { return isLone(side, node) && !isClaimed(side, node); });
      if (left == nodes.rend()) continue;
      const std::span<const NodeId> callers = module(side).callers(*graph);
      const auto caller = std::ranges::find_if(callers, [&](NodeId node) {
        return isClaimed(side, node) && (isLone(side, node) || has(side, node, ChangeKind::kCallee));
      });
      claimGraph(side, *graph,
                 caller == callers.end() ? open(PatchKind::kGraph, side, *left) : patchOf_[side][*caller]);
    }
  }

  PatchId patchOfNewSource(NodePair user) const {
    for (const Side side : {kAfter, kBefore}) {
      for (const Edge& edge : module(side).inputs(user[side])) {
        if (!diff_.isEdgeChanged(side, module(side).idOf(edge))) continue;
        if (isLone(side, edge.producer) || has(side, edge.producer, ChangeKind::kMoved)) {
          return patchOf_[side][edge.producer];
        }
      }
    }
    return kNone;
  }

  void claimRewiredUsers() {
    for (const NodeId node : flagged_[kBefore]) {
      if (isClaimed(kBefore, node)) continue;
      if (const PatchId patch = patchOfNewSource({node, diff_.partner(kBefore, node)}); patch != kNone) {
        claim(kBefore, node, patch);
      } else {
        open(PatchKind::kEdit, kBefore, node);
      }
    }
  }

  const Diff& diff_;
  Sided<std::vector<NodeId>> flagged_;
  Sided<std::vector<PatchId>> patchOf_;
  Sided<std::vector<bool>> crossesBorder_;
  // The first patch of each callee's lost or new callers.
  Sided<std::vector<std::pair<GraphId, PatchId>>> callerPatches_;
  std::vector<std::pair<Side, NodeId>> frontier_;
  std::vector<Patch> patches_;
};

}  // namespace

std::vector<Patch> findPatches(const Diff& diff) { return PatchFinder(diff).run(); }

const Change* findChange(const Diff& diff, Side side, NodeId node, ChangeKind kind) {
  // Changes are listed by kind, and a long operand list can have thousands.
  const std::span<const Change> changes = diff.changes(side, node);
  const auto found = std::ranges::lower_bound(changes, kind, {}, &Change::kind);
  return found != changes.end() && found->kind == kind ? &*found : nullptr;
}

}  // namespace opdiff
