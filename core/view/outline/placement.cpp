// One side leads: its nodes are placed first, and hand their places to their partners.
#include "core/view/outline/placement.h"

#include <algorithm>
#include <future>

#include "core/cost/trip_count.h"
#include "core/view/outline/adoption.h"

namespace opdiff {
namespace {

// Finds the value that most of a series have, if there is one.
struct MajorityVote {
  void cast(DraftId part) {
    if (lead == 0) winner = part;
    lead += winner == part ? 1 : -1;
  }

  DraftId winner = kNone;
  std::int64_t lead = 0;
};

// An inserted layer renumbers those after it. Their unpaired nodes go where their paired ones do.
void followRenumbering(const Diff& diff, Side side, const Addresses& leader, Addresses& follower, DraftTree& tree) {
  std::vector<MajorityVote> votes(tree.size());
  for (NodeId node = 0; node < follower.ofNodes.size(); ++node) {
    DraftId own = follower.ofNodes[node];
    const NodeId partner = own == kNone ? kNone : diff.partner(side, node);
    DraftId other = partner == kNone ? kNone : leader.ofNodes[partner];
    if (other == kNone || tree[own].depth != tree[other].depth) continue;
    for (; own != kWholeModel; own = tree[own].parent, other = tree[other].parent) votes[own].cast(other);
  }
  std::vector<DraftId> images(votes.size(), kWholeModel);
  for (DraftId id = 1; id < votes.size(); ++id) {
    const Draft& own = tree[id];
    const DraftId voted = votes[id].winner;
    if (voted != kNone && (voted == id || (tree[voted].kind == own.kind && own.kind != PartKind::kPhase &&
                                           familyOf(tree[voted].name) == familyOf(own.name)))) {
      images[id] = voted;
    } else {
      images[id] = images[own.parent] == own.parent ? id : tree.childOf(images[own.parent], own.kind, own.name);
      if (own.kind == PartKind::kPhase) tree[images[id]].phase = own.phase;
    }
  }
  for (std::vector<DraftId>* addresses : {&follower.ofNodes, &follower.ofGraphs}) {
    for (DraftId& address : *addresses) address = address == kNone ? kNone : images[address];
  }
}

// By node: the part that its own names give it, or that of its fusion. kNone for one that does no work.
std::vector<DraftId> addressesOfWork(const Flow& flow, const Addresses& addresses) {
  std::vector<DraftId> found = addresses.ofNodes;
  for (NodeId node = 0; node < found.size(); ++node) {
    if (flow.roles[node] != FlowRole::kComputes) found[node] = kNone;
  }
  for (const GraphId graph : flow.innerGraphs) {
    if (flow.module.graph(graph).kind != GraphKind::kFusion) continue;
    for (const NodeId node : flow.module.graph(graph).nodes) found[node] = found[flow.hosts[graph]];
  }
  return found;
}

// An op that moved into or out of a loop keeps its own place, or it would seem to run more or less often than it does.
void followPartners(const Diff& diff, Side side, const std::vector<DraftId>& addresses, const DraftTree& tree,
                    Sided<std::vector<DraftId>>& places) {
  std::vector<int> loopsAround(tree.size());
  for (DraftId id = 1; id < tree.size(); ++id)
    loopsAround[id] = loopsAround[tree[id].parent] + (tree[id].kind == PartKind::kLoop ? 1 : 0);
  for (NodeId node = 0; node < addresses.size(); ++node) {
    const NodeId partner = diff.partner(side, node);
    const DraftId place = partner == kNone ? kNone : places[otherSide(side)][partner];
    if (place != kNone && (addresses[node] == kNone || loopsAround[addresses[node]] == loopsAround[place]))
      places[side][node] = place;
  }
}

void takeCensus(const ViewedModules& viewed, Side side, const Flow& flow, const Sided<std::vector<DraftId>>& sided,
                DraftTree& tree) {
  const std::vector<DraftId>& places = sided[side];
  for (NodeId node = 0; node < places.size(); ++node) {
    Draft& part = tree[places[node]];
    Census::OfSide& census = part.own.ofSide[side];
    ++census.nodes;
    census.written += flow.module.node(node).synthetic ? 0 : 1;
    ++census.ops[static_cast<std::size_t>(flow.kinds[node])];
    const NodeId later = side == kBefore ? viewed.pairOf({side, node})[kAfter] : kNone;
    if (countsAsChange(viewed, {side, node}) && (later == kNone || sided[kAfter][later] != places[node]))
      ++part.own.changes;
    if (flow.isStep(node)) census.lastDepth = std::max(census.lastDepth, flow.depths[node]);
    if (flow.roles[node] != FlowRole::kComputes) continue;
    ++census.computing;
    for (const TellingOp purpose : kPurposesOfProducts)
      census.ops[static_cast<std::size_t>(purpose)] += (flow.kindsInside[node] & setOf(purpose)) != 0 ? 1 : 0;
    if (flow.isWeighty(node) && (census.weightyDepth == 0 || flow.depths[node] < census.weightyDepth))
      census.weightyDepth = flow.depths[node];
    if (part.kind == PartKind::kLoop && flow.isLoop(node))
      part.counts[side] = tripCountOf(flow.module, node).value_or(-1);
  }
}

// A node whose partner lies in another block has followed it there, so neither block is as this side has it.
void markBackEdges(Side side, const Flow& flow, const std::vector<DraftId>& places, DraftTree& tree) {
  std::int64_t mark = 0;
  for (NodeId node = 0; node < places.size(); ++node) {
    Draft& block = tree[places[node]];
    if (!block.isPiece || tree[block.parent].kind != PartKind::kRepeat || !flow.isStep(node)) continue;
    for (const Edge& edge : flow.module.dataInputs(node)) {
      Draft& source = tree[places[edge.producer]];
      if (!flow.isStep(edge.producer) || source.parent != block.parent || places[edge.producer] <= places[node])
        continue;
      source.own.ofSide[side].backEdgeMarks += ++mark;
      block.own.ofSide[side].backEdgeMarks -= mark;
    }
  }
}

// A new layer's activation may be paired with that of the layer before it.
void markLackingBlocks(Side side, DraftTree& tree) {
  for (DraftId id = 1; id < tree.size(); ++id) {
    if (!tree[id].isPiece || tree[tree[id].parent].kind != PartKind::kRepeat) continue;
    Census::OfSide& own = tree[id].own.ofSide[side];
    const Census::OfSide& other = tree[id].own.ofSide[otherSide(side)];
    own.isLacking =
        !holdsAny(own.ops, kWeightyOps) && holdsAny(other.ops, kWeightyOps) && 2 * own.computing < other.computing;
  }
}

}  // namespace

Sided<std::vector<DraftId>> placeNodes(const ViewedModules& viewed, DraftTree& tree) {
  std::future<Flow> flowAfter;
  if (viewed.isPair()) flowAfter = std::async(std::launch::async, [&] { return Flow(viewed.module(kAfter)); });
  std::vector<Flow> flows;
  std::vector<Addresses> addresses;
  Sided<std::vector<DraftId>> places;
  for (const Side side : kSides) {
    if (!viewed.modules[side]) continue;
    flows.push_back(side == kBefore ? Flow(viewed.module(side)) : flowAfter.get());
    addresses.push_back(addressesOf(flows.back(), tree));
    places[side].assign(viewed.module(side).nodes().size(), kNone);
  }
  const auto claimOf = [&](Side side) { return std::pair(addresses[side].namedSteps, places[side].size()); };
  const Side leader = viewed.isPair() && claimOf(kAfter) >= claimOf(kBefore) ? kAfter : kBefore;
  adoptNodes(flows[leader], addresses[leader], /*makesParts=*/true, tree, places[leader]);
  if (!viewed.isPair()) {
    takeCensus(viewed, leader, flows[leader], places, tree);
    return places;
  }

  const Side follower = otherSide(leader);
  if (viewed.diff) {
    followRenumbering(*viewed.diff, follower, addresses[leader], addresses[follower], tree);
    followPartners(*viewed.diff, follower, addressesOfWork(flows[follower], addresses[follower]), tree, places);
  }
  adoptNodes(flows[follower], addresses[follower], /*makesParts=*/!viewed.diff, tree, places[follower]);
  for (const Side side : {leader, follower}) takeCensus(viewed, side, flows[side], places, tree);
  markLackingBlocks(follower, tree);
  markBackEdges(follower, flows[follower], places[follower], tree);
  return places;
}

}  // namespace opdiff
