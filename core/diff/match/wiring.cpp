// Edits in place, such as another activation or element type in many layers, leave few nodes with equal surroundings,
// and those may lie in different layers. But they leave every edge where it was.
#include <absl/container/flat_hash_set.h>

#include <numeric>

#include "core/diff/match/stages.h"
#include "core/diff/match/weights.h"
#include "core/graph/dependency_order.h"

namespace opdiff {
namespace {

// By node: a hash of the edges that lead to it, and of no op, type or slot.
std::vector<Hash> wiringOf(const Module& module) {
  std::vector<Hash> wiring(module.nodes().size());
  ProducersFirst sorter(module);
  for (const GraphId graph : calleesFirst(module)) {
    for (const NodeId node : sorter.of(graph)) {
      Hash operands = 0;
      for (const Edge& edge : module.dataInputs(node)) operands += mixHash(wiring[edge.producer], edge.port);
      wiring[node] = mixHash(operands, mixHash(module.node(node).position, graph == module.entry()));
    }
  }
  return wiring;
}

bool mayTakePlace(const Growth& growth, Sided<NodeId> nodes) {
  if (crossesReducer({&growth.features(kBefore), &growth.features(kAfter)}, nodes)) return false;
  const auto [before, after] = growth.matching().modules();
  const Node& old = before->node(nodes[kBefore]);
  const Node& now = after->node(nodes[kAfter]);
  return old.op == now.op || (mayChangeOp(old) && mayChangeOp(now) && !growth.origins().conflict(nodes));
}

// The nodes that are alone with their wiring on both sides, in the order of the first.
std::vector<Sided<NodeId>> twinsBy(const Sided<std::vector<Hash>>& wiring) {
  Sided<std::vector<KeyedNode>> nodes;
  for (const Side side : kSides) {
    for (NodeId node = 0; node < wiring[side].size(); ++node) nodes[side].push_back({wiring[side][node], 0, node});
  }
  std::vector<Sided<NodeId>> twins(wiring[kBefore].size(), {kNone, kNone});
  forEachGroup(groupOf(nodes), [&](const Group& group) {
    if (combinationsOf(group) == 1) twins[firstOf(group)[kBefore]] = firstOf(group);
  });
  std::erase(twins, Sided<NodeId>{kNone, kNone});
  return twins;
}

// A chain is also wired as before if one op has moved along it. But then those that it passed have only shifted, and
// their surroundings are still found on the other side.
bool areEditedInPlace(const Growth& growth, std::vector<Sided<NodeId>> twins) {
  std::erase_if(twins, [&](Sided<NodeId> nodes) {
    return growth.features(kBefore).label(kIgnoringLayout, nodes[kBefore]) ==
           growth.features(kAfter).label(kIgnoringLayout, nodes[kAfter]);
  });
  if (twins.size() < kFewestEditsInPlace) return false;
  const auto around = [&](Side side, NodeId node) {
    return growth.features(side).strict().bothWays(kWidestRadius, node);
  };
  return std::ranges::any_of(kSides, [&](Side side) {
    absl::flat_hash_set<Hash> known;
    for (NodeId node = 0; node < growth.matching().module(side).nodes().size(); ++node)
      known.insert(around(side, node));
    const Side other = otherSide(side);
    const auto isNew = [&](Sided<NodeId> nodes) { return !known.contains(around(other, nodes[other])); };
    return 2 * std::ranges::count_if(twins, isNew) > std::ssize(twins);
  });
}

}  // namespace

void pairByWiring(Growth& growth) {
  const Matching& matching = growth.matching();
  const auto [before, after] = matching.modules();
  if (before->nodes().size() != after->nodes().size() || before->edges().size() != after->edges().size() ||
      matching.freeCount(kBefore) < kFewestEditsInPlace)
    return;
  const Sided<std::vector<Hash>> wiring{wiringOf(*before), wiringOf(*after)};
  const auto whole = [&](Side side) { return std::reduce(wiring[side].begin(), wiring[side].end()); };
  if (whole(kBefore) != whole(kAfter)) return;
  const std::vector<Sided<NodeId>> twins = twinsBy(wiring);
  if (!areEditedInPlace(growth, twins)) return;
  for (const Sided<NodeId> nodes : twins) {
    if (matching.areFree(nodes) && mayTakePlace(growth, nodes)) growth.record(nodes, Evidence::kPlace);
  }
  growth.grow(kSureScore);
}

}  // namespace opdiff
