#include "core/diff/rewrites/patches.h"

#include <algorithm>
#include <iterator>
#include <ranges>

#include "core/diff/rewrites/captures.h"
#include "core/diff/rewrites/quantised_ops.h"
#include "core/diff/rewrites/slot_edits.h"
#include "core/graph/dependency_order.h"

namespace opdiff {
namespace {

using PatchId = std::uint32_t;

bool isCaller(const Node& node) { return node.opClass == OpClass::kFusion || node.opClass == OpClass::kCall; }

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
    for (const Side side : kSides) markCrossings(side);
    claimCheckpointing();
    claimQuantisedOps();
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
    mergeCapturePatches(diff_, patches_);
    mergeSlotPatches(diff_, patches_);
    return std::move(patches_);
  }

 private:
  const Module& module(Side side) const { return diff_.module(side); }
  bool isLone(Side side, NodeId node) const {
    return diff_.partner(side, node) == kNone && diff_.status(side, node) != NodeStatus::kSame;
  }
  bool has(Side side, NodeId node, ChangeKind kind) const { return diff_.findChange(side, node, kind) != nullptr; }
  bool isClaimed(Side side, NodeId node) const { return patchOf_[side][node] != kNone; }
  // Lone, or paired only with a node inside a callee that is otherwise new.
  bool isLoose(Side side, NodeId node) const {
    const Side other = otherSide(side);
    const NodeId partner = diff_.partner(side, node);
    return partner == kNone ? isLone(side, node) : isNovel_[other][module(other).node(partner).graph];
  }
  bool isInLoneGraph(Side side, NodeId node) const {
    return diff_.graphPartner(side, module(side).node(node).graph) == kNone;
  }

  void claim(Side side, NodeId node, PatchId patch) {
    if (isClaimed(side, node) || diff_.status(side, node) == NodeStatus::kSame) return;
    const NodePair pair = oriented(side, node, diff_.partner(side, node));
    for (const Side each : kSides) {
      if (pair[each] != kNone) patchOf_[each][pair[each]] = patch;
    }
    patches_[patch].nodes.push_back(pair);
  }

  PatchId open(PatchKind kind, Side side, NodeId head) {
    const auto patch = static_cast<PatchId>(patches_.size());
    patches_.push_back({kind, side});
    claim(side, head, patch);
    return patch;
  }

  void claimCheckpointing() {
    PatchId patch = kNone;
    for (const Side side : {kAfter, kBefore}) {
      for (const NodeId node : flagged_[side]) {
        const NodeId partner = diff_.partner(side, node);
        const bool checkpoints = module(side).node(node).checkpoints &&
                                 (partner == kNone || module(otherSide(side)).node(partner).checkpoints);
        if (!checkpoints && !onlyMovesInCheckpoint(diff_, side, node)) continue;
        if (patch == kNone) patch = open(PatchKind::kCheckpointing, side, node);
        claim(side, node, patch);
      }
    }
  }

  void claimQuantisedOps() {
    for (const std::vector<NodePair>& nodes : findQuantisedOps(diff_)) {
      const auto patch = static_cast<PatchId>(patches_.size());
      patches_.push_back({.kind = PatchKind::kQuantisation, .host = nodes.front()});
      for (const NodePair pair : nodes) claim(latestSide(pair), pair[latestSide(pair)], patch);
      if (patches_.back().nodes.empty()) {
        patches_.pop_back();
      } else {
        patches_.back().side = latestSide(patches_.back().nodes.front());
      }
    }
  }

  void spreadFrom(Side side, NodeId node) { frontier_.emplace_back(side, node); }

  // Breadth first from all patches at once, so that a shared node goes to the nearest.
  void spread() {
    for (std::size_t next = 0; next < frontier_.size();) {
      const auto [side, node] = frontier_[next++];
      for (const Edge& edge : std::views::reverse(module(side).dataInputs(node))) {
        if (!isLoose(side, edge.producer) || isClaimed(side, edge.producer)) continue;
        claim(side, edge.producer, patchOf_[side][node]);
        spreadFrom(side, edge.producer);
      }
    }
    frontier_.clear();
  }

  // Marks the nodes that were moved or copied from one graph to another, on both sides.
  void markCrossings(Side side) {
    for (const Side each : kSides) crosses_[each].resize(module(each).nodes().size());
    const Side other = otherSide(side);
    for (const NodeId node : flagged_[side]) {
      const NodeId match = isLone(side, node) ? diff_.counterpart(side, node) : diff_.partner(side, node);
      if (match == kNone || module(side).node(node).opClass == OpClass::kParameter) continue;
      const GraphId graph = module(side).node(node).graph;
      const GraphId otherGraph = module(other).node(match).graph;
      if (diff_.graphPartner(side, graph) != otherGraph) crosses_[side][node] = crosses_[other][match] = true;
    }
  }

  // Whether most of what the graph computes is found elsewhere on the other side. A few nodes can be by chance.
  bool crossesBorder(Side side, GraphId graph) const {
    // Index 1 is for plumbing, which decides only where there is nothing else.
    std::array<int, 2> votes{};
    bool computes = false;
    for (const NodeId id : module(side).graph(graph).nodes) {
      const Node& node = module(side).node(id);
      if (node.opClass == OpClass::kParameter) continue;
      computes |= !isPlumbing(node);
      votes[isPlumbing(node)] += crosses_[side][id] ? 1 : -2;
    }
    return votes[computes ? 0 : 1] >= 0;
  }

  // A call that takes over some nodes and drops those that fed them computes something else.
  bool losesWork(GraphId callee) const {
    const auto readsRemovedWork = [this](const Edge& edge) {
      return isLone(kBefore, edge.producer) && !crosses_[kBefore][edge.producer] &&
             !isPlumbing(module(kBefore).node(edge.producer));
    };
    return std::ranges::any_of(module(kAfter).graph(callee).nodes, [&](NodeId node) {
      const NodeId old = diff_.partner(kAfter, node);
      return old != kNone && std::ranges::any_of(module(kBefore).dataInputs(old), readsRemovedWork);
    });
  }

  // Whether only this side has the node as a caller. A loop or a branch counts when it is lowered to plain nodes.
  bool isNewCaller(Side side, NodeId node) const {
    if (isLone(side, node)) return isCaller(module(side).node(node));
    return has(side, node, ChangeKind::kOp) && module(otherSide(side)).callees(diff_.partner(side, node)).empty();
  }

  void claimCallers(Side side) {
    isNovel_[side].resize(module(side).graphs().size());
    callerPatches_[side].resize(module(side).graphs().size(), kNone);
    for (const GraphId graph : calleesFirst(module(side))) {
      std::vector<NodeId> callers;
      std::ranges::copy_if(module(side).callers(graph), std::back_inserter(callers),
                           [&](NodeId caller) { return isNewCaller(side, caller); });
      if (callers.empty()) continue;
      const bool isLoneGraph = diff_.graphPartner(side, graph) == kNone;
      const bool isNewCall = side == kAfter && module(side).graph(graph).kind != GraphKind::kFusion;
      if (!crossesBorder(side, graph) || (isNewCall && losesWork(graph))) {
        isNovel_[side][graph] = isLoneGraph;
        continue;
      }
      for (const NodeId caller : callers) openCaller(side, caller);
      callerPatches_[side][graph] = patchOf_[side][callers.front()];
      if (isLoneGraph) claimGraph(side, graph, callerPatches_[side][graph]);
    }
  }

  void openCaller(Side side, NodeId caller) {
    if (isClaimed(side, caller)) return;
    open(side == kAfter ? PatchKind::kOutlining : PatchKind::kInlining, side, caller);
    if (!isLone(side, caller)) spreadFrom(otherSide(side), diff_.partner(side, caller));
  }

  void claimGraph(Side side, GraphId graph, PatchId patch) {
    for (const NodeId node : std::views::reverse(module(side).graph(graph).nodes)) claim(side, node, patch);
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
    return !isClaimed(kAfter, after) && has(kAfter, after, ChangeKind::kMoved) && !isLoose(kAfter, after) &&
           !isLoose(kBefore, diff_.partner(kAfter, after));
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

  // The elements of a lost or new tuple are one result, not several.
  NodeId wholeResult(Side side, NodeId node) const {
    const std::span<const Edge> inputs = module(side).dataInputs(node);
    const bool isElement = module(side).node(node).opClass == OpClass::kElement && !inputs.empty();
    return isElement && isLone(side, node) && isLone(side, inputs[0].producer) ? inputs[0].producer : node;
  }

  // One value stands in for the other, so the patch of either takes both.
  void claimReplacement(NodePair values) {
    PatchId patch = kNone;
    for (const Side side : kSides) {
      if (values[side] == kNone) continue;
      const NodeId result = wholeResult(side, values[side]);
      const bool explains = isLone(side, result) || has(side, result, ChangeKind::kMoved);
      // A quantisation explains nothing but itself.
      if (explains && isClaimed(side, result) && patches_[patchOf_[side][result]].kind != PatchKind::kQuantisation)
        patch = patchOf_[side][result];
    }
    for (const Side side : kSides) {
      if (values[side] == kNone) continue;
      for (const NodeId node : {wholeResult(side, values[side]), values[side]}) {
        if (!isLoose(side, node) || isClaimed(side, node)) continue;
        if (patch == kNone) patch = open(PatchKind::kReplacement, side, node);
        claim(side, node, patch);
        spreadFrom(side, node);
      }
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
      const NodeId partner = diff_.partner(kBefore, node);
      if (isClaimed(kBefore, node) && patches_[patchOf_[kBefore][node]].kind == PatchKind::kCheckpointing) continue;
      if (!isLoose(kBefore, node) && !isLoose(kAfter, partner)) claimReplacedInputs({node, partner});
    }
    for (GraphId graph = 0; graph < module(kBefore).graphs().size(); ++graph) {
      if (diff_.graphPartner(kBefore, graph) == kNone) continue;
      const std::vector<NodeId>& before = module(kBefore).graph(graph).roots;
      const std::vector<NodeId>& after = module(kAfter).graph(diff_.graphPartner(kBefore, graph)).roots;
      for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) claimReplacement({before[i], after[i]});
    }
    spread();
  }

  // What was copied from a callee, or merged into one, and is not reached from the call's result.
  void claimInlinedCopies() {
    for (const Side side : kSides) {
      const Side other = otherSide(side);

      for (const NodeId node : flagged_[side]) {
        const NodeId origin = diff_.counterpart(side, node);
        const PatchId patch = origin == kNone ? kNone : callerPatches_[other][module(other).node(origin).graph];
        if (patch == kNone || isClaimed(side, node)) continue;
        claim(side, node, patch);
        spreadFrom(side, node);
      }
    }
    spread();
  }

  void claimDeadEnds(Side side) {
    const auto isLeft = [&](NodeId node) {
      return isLoose(side, node) && !isClaimed(side, node) && !isInLoneGraph(side, node);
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
      if (isClaimed(kBefore, node) || std::ranges::all_of(diff_.changes(kBefore, node), &Change::isRewiring)) continue;
      if (isInLoneGraph(kBefore, node) || isInLoneGraph(kAfter, diff_.partner(kBefore, node))) continue;
      open(PatchKind::kEdit, kBefore, node);
    }
  }

  // A graph that only one side has goes with a caller that explains it, or else is a patch of its own.
  void claimLoneGraphs(Side side) {
    const std::vector<GraphId> order = calleesFirst(module(side));
    for (const GraphId graph : std::views::reverse(order)) {
      if (diff_.graphPartner(side, graph) != kNone) continue;
      const std::vector<NodeId>& nodes = module(side).graph(graph).nodes;
      const auto left = std::find_if(nodes.rbegin(), nodes.rend(), [&](NodeId node) {
        return diff_.status(side, node) != NodeStatus::kSame && !isClaimed(side, node);
      });
      if (left == nodes.rend()) continue;
      const std::span<const NodeId> callers = module(side).callers(graph);
      const auto caller = std::ranges::find_if(callers, [&](NodeId node) {
        return isClaimed(side, node) && (isLone(side, node) || has(side, node, ChangeKind::kCallee));
      });
      claimGraph(side, graph, caller == callers.end() ? open(PatchKind::kGraph, side, *left) : patchOf_[side][*caller]);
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
  Sided<std::vector<bool>> crosses_;
  // By graph: the callee of a lost or new caller, which computes what the other side does not.
  Sided<std::vector<bool>> isNovel_;
  // By graph: the patch of its first lost or new caller.
  Sided<std::vector<PatchId>> callerPatches_;
  std::vector<std::pair<Side, NodeId>> frontier_;
  std::vector<Patch> patches_;
};

}  // namespace

std::vector<Patch> findPatches(const Diff& diff) { return PatchFinder(diff).run(); }

}  // namespace opdiff
