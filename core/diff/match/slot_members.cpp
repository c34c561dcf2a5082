// The stages for what only a number would pair: parameters, results, and names with a counter.
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "core/diff/match/stages.h"

namespace opdiff {
namespace {

// Tracing numbers these after the results that they lead to.
bool onlyFeedsResult(const Module& module, NodeId node) {
  const std::span<const EdgeId> outputs = module.outputs(node);
  return module.node(node).law == Law::kIdentity && outputs.size() == 1 &&
         module.node(module.edge(outputs[0]).consumer).opClass == OpClass::kResult;
}

// Of these pairs, those by name whose op also has a free node in one of their two graphs.
std::vector<Sided<NodeId>> shiftedAmong(const Matching& matching, std::vector<Sided<NodeId>> pairs) {
  if (pairs.empty()) return pairs;
  Sided<absl::flat_hash_set<std::pair<GraphId, Symbol>>> freeOps;
  for (const Side side : kSides) {
    for (NodeId id = 0; id < matching.module(side).nodes().size(); ++id) {
      const Node& node = matching.module(side).node(id);
      if (matching.isFree(side, id) && !node.synthetic) freeOps[side].emplace(node.graph, node.op);
    }
  }
  std::erase_if(pairs, [&](Sided<NodeId> nodes) {
    const auto hasFreeLike = [&](Side side) {
      const Node& node = matching.module(side).node(nodes[side]);
      return freeOps[side].contains(std::pair(node.graph, node.op));
    };
    return matching.evidence(kBefore, nodes[kBefore]) != Evidence::kName || std::ranges::none_of(kSides, hasFreeLike);
  });
  return pairs;
}

}  // namespace

std::vector<Sided<NodeId>> freeSlotMembers(Matching& matching) {
  const Module& module = matching.module(kBefore);
  const Slots& slots = matching.slots(kBefore);
  if (slots.groups().empty()) return {};
  std::vector<bool> isInDoubt(slots.groups().size());
  const auto doubt = [&](SlotId slot) {
    if (slot != kNone) isInDoubt[slots.groupOf(slot)] = true;
  };
  for (const Sided<NodeId>& nodes : matching.pairs()) {
    const std::span<const Edge> before = module.dataInputs(nodes[kBefore]);
    const std::span<const Edge> after = matching.module(kAfter).dataInputs(nodes[kAfter]);
    for (std::size_t i = 0; i < before.size(); ++i) {
      const bool stays = before.size() == after.size() && before[i].port == after[i].port &&
                         matching.partner(kBefore, before[i].producer) == after[i].producer;
      if (stays) continue;
      for (const SlotId slot : {slots.fedBy(before[i]), slots.readBy(before[i]), slots.slotOf(before[i].producer)})
        doubt(slot);
    }
  }
  std::vector<bool> hasDoubtedSlots(module.graphs().size());
  for (NodeId node = 0; node < module.nodes().size(); ++node) {
    const SlotId slot = slots.slotOf(node);
    if (slot != kNone && isInDoubt[slots.groupOf(slot)]) hasDoubtedSlots[module.node(node).graph] = true;
  }
  std::vector<Sided<NodeId>> suspects = matching.pairs();
  std::erase_if(suspects, [&](Sided<NodeId> nodes) { return !hasDoubtedSlots[module.node(nodes[kBefore]).graph]; });
  std::vector<Sided<NodeId>> shifted = shiftedAmong(matching, std::move(suspects));
  for (const Sided<NodeId> nodes : shifted) matching.unpair(nodes);
  const auto release = [&](NodeId node) {
    if (!matching.isFree(kBefore, node) && matching.evidence(kBefore, node) != Evidence::kPinned)
      matching.unpair({node, matching.partner(kBefore, node)});
  };
  for (NodeId node = 0; node < module.nodes().size(); ++node) {
    const SlotId slot = slots.slotOf(node);
    if (slot == kNone || !isInDoubt[slots.groupOf(slot)] || module.node(node).captured != kNone) continue;
    release(node);
    for (const Edge& edge : module.dataInputs(node)) {
      if (onlyFeedsResult(module, edge.producer)) release(edge.producer);
    }
  }
  return shifted;
}

std::vector<Sided<NodeId>> freeShiftedNames(Matching& matching) {
  std::vector<Sided<NodeId>> shifted = shiftedAmong(matching, matching.rewiredPairs());
  for (const Sided<NodeId> nodes : shifted) matching.unpair(nodes);
  return shifted;
}

void pairLeftoverMembers(const FeaturePair& features, Matching& matching) {
  for (GraphId id = 0; id < matching.module(kBefore).graphs().size(); ++id) {
    if (matching.graphPartner(kBefore, id) == kNone) continue;
    const Graph& before = matching.module(kBefore).graph(id);
    const Graph& after = matching.module(kAfter).graph(matching.graphPartner(kBefore, id));
    for (const auto list : {&Graph::parameters, &Graph::roots}) {
      Sided<std::vector<KeyedNode>> left;
      for (const Side side : kSides) {
        for (const NodeId node : (side == kBefore ? before : after).*list) {
          const Node& member = matching.module(side).node(node);
          if (!matching.isFree(side, node) || member.position < 0 || member.captured != kNone) continue;
          left[side].push_back(
              {features[side]->label(kIgnoringLayout, node), static_cast<std::uint32_t>(member.position), node});
        }
      }
      forEachGroup(groupOf(left), [&](const Group& group) {
        forEachPairInOrder(group, [&](Sided<NodeId> both) { matching.pair(both, Evidence::kLeftover); });
      });
    }
  }
}

}  // namespace opdiff
