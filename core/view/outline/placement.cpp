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

void takeCensus(const ViewedModules& viewed, Side side, const Flow& flow, const std::vector<DraftId>& places,
                DraftTree& tree) {
  for (NodeId node = 0; node < places.size(); ++node) {
    Draft& part = tree[places[node]];
    Census::OfSide& census = part.own.ofSide[side];
    ++census.nodes;
    census.written += flow.module.node(node).synthetic ? 0 : 1;
    ++census.ops[static_cast<std::size_t>(flow.kinds[node])];
    const NodeStatus status = viewed.status({side, node});
    part.own.changes += status != NodeStatus::kSame && (status != NodeStatus::kChanged || side == kAfter) ? 1 : 0;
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
  takeCensus(viewed, leader, flows[leader], places[leader], tree);
  if (!viewed.isPair()) return places;

  const Side follower = otherSide(leader);
  if (viewed.diff) {
    followRenumbering(*viewed.diff, follower, addresses[leader], addresses[follower], tree);
    for (NodeId node = 0; node < places[follower].size(); ++node) {
      if (const NodeId partner = viewed.diff->partner(follower, node); partner != kNone)
        places[follower][node] = places[leader][partner];
    }
  }
  adoptNodes(flows[follower], addresses[follower], /*makesParts=*/!viewed.diff, tree, places[follower]);
  takeCensus(viewed, follower, flows[follower], places[follower], tree);
  markBackEdges(follower, flows[follower], places[follower], tree);
  return places;
}

}  // namespace opdiff
