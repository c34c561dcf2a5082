// The stages that need no pair to start from.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "core/diff/match/stages.h"
#include "core/diff/match/weights.h"
#include "core/graph/exported_names.h"

namespace opdiff {
namespace {

// Calls `visit(Group)` for the free nodes of both sides that share a `keyOf(features, node)`.
template <typename KeyOf, typename Visit>
void forEachFreeGroup(const Growth& growth, KeyOf keyOf, Visit visit) {
  if (growth.isDone()) return;
  // Most keys of the larger side have no equal, and are dropped before the sorting.
  const Matching& matching = growth.matching();
  const Side smaller = matching.freeCount(kBefore) <= matching.freeCount(kAfter) ? kBefore : kAfter;
  absl::flat_hash_set<Hash> keys;
  Sided<std::vector<KeyedNode>> nodes;
  for (const Side side : {smaller, otherSide(smaller)}) {
    for (NodeId node = 0; node < matching.module(side).nodes().size(); ++node) {
      if (!matching.isFree(side, node)) continue;
      const Hash key = keyOf(growth.features(side), node);
      if (side == smaller) keys.insert(key);
      if (side == smaller || keys.contains(key)) nodes[side].push_back(growth.keyed(side, node, key));
    }
  }
  forEachGroup(groupOf(nodes), visit);
}

template <typename KeyOf>
void pairUniqueBy(Growth& growth, KeyOf keyOf) {
  forEachFreeGroup(growth, keyOf, [&](const Group& group) {
    const Sided<NodeId> nodes = firstOf(group);
    if (combinationsOf(group) > 1 || !growth.matching().areFree(nodes)) return;
    if (!growth.features(kBefore).isInTrivialReducer(nodes[kBefore]) && growth.operandsAgree(nodes))
      growth.pair(nodes, Evidence::kUnique);
  });
}

// Takes equals from both sides in turn, and grows each pair before the next so that it can claim its own neighbours.
void pairInTurn(Growth& growth, Group group) {
  const auto dropPaired = [&](Side side) {
    while (!group[side].empty() && !growth.matching().isFree(side, group[side].front().node)) {
      group[side] = group[side].subspan(1);
    }
    return !group[side].empty();
  };
  while (dropPaired(kBefore) && dropPaired(kAfter)) {
    growth.offer(firstOf(group), Evidence::kLeftover);
    growth.grow(kLowestScore);
    for (const Side side : kSides) group[side] = group[side].subspan(1);
  }
}

template <typename KeyOf>
void pairLeftoversBy(Growth& growth, KeyOf keyOf) {
  Sided<std::vector<KeyedNode>> largeGroups;
  forEachFreeGroup(growth, keyOf, [&](const Group& group) {
    if (combinationsOf(group) <= kMostCombinations) return growth.offerAll(group, Evidence::kLeftover);
    for (const Side side : kSides)
      largeGroups[side].insert(largeGroups[side].end(), group[side].begin(), group[side].end());
  });
  growth.grow(kLowestScore);
  forEachGroup(groupOf(largeGroups), [&](const Group& group) { pairInTurn(growth, group); });
}

Hash expression(const NodeFeatures& features, NodeId node) { return features.cone(kUp, node); }

Hash bothCones(const NodeFeatures& features, NodeId node) {
  return Hash{features.cone(kUp, node)} << 32U | features.cone(kDown, node);
}

auto surroundingsWithin(int radius) {
  return [radius](const NodeFeatures& features, NodeId node) { return features.strict().bothWays(radius, node); };
}

void offerResults(Growth& growth, Sided<GraphId> graphs, float bonus) {
  const auto [before, after] = growth.matching().modules();
  const std::vector<NodeId>& old = before->graph(graphs[kBefore]).roots;
  const std::vector<NodeId>& now = after->graph(graphs[kAfter]).roots;
  for (std::size_t i = 0; i < std::min(old.size(), now.size()); ++i)
    growth.offer({old[i], now[i]}, Evidence::kPosition, bonus);
}

// What the program calls a parameter: "params__a__" for "params__a__.1". Empty if the name only gives its place.
std::string_view givenName(const Node& node) {
  std::string_view name = node.detail.empty() ? node.name.view() : node.detail.view();
  if (const std::size_t dot = name.rfind('.');
      name.find_first_not_of("0123456789", dot + 1) == std::string_view::npos) {
    name = name.substr(0, dot);
  }
  return name.ends_with(std::to_string(node.position)) ? std::string_view() : name;
}

// Among equal layers, only their weights' names tell which one is new. They are believed if most are shared, in order.
void pairNamedParameters(Growth& growth, const Graph& before, const Graph& after) {
  const auto keyOf = [&](Side side, NodeId node) {
    return std::pair(givenName(growth.matching().module(side).node(node)),
                     growth.features(side).label(kIgnoringPosition, node));
  };
  absl::flat_hash_map<std::pair<std::string_view, Label>, Sided<std::vector<NodeId>>> byName;
  for (const NodeId node : before.parameters) byName[keyOf(kBefore, node)][kBefore].push_back(node);
  for (const NodeId node : after.parameters) byName[keyOf(kAfter, node)][kAfter].push_back(node);
  std::vector<Sided<NodeId>> pairs;
  for (const NodeId node : before.parameters) {
    const auto& [old, now] = byName[keyOf(kBefore, node)];
    if (!keyOf(kBefore, node).first.empty() && old.size() == 1 && now.size() == 1) pairs.push_back({node, now.front()});
  }
  const auto placeAfter = [&](Sided<NodeId> nodes) {
    return growth.matching().module(kAfter).node(nodes[kAfter]).position;
  };
  if (100 * pairs.size() <= kSharedNamesPercent * std::min(before.parameters.size(), after.parameters.size())) return;
  if (!std::ranges::is_sorted(pairs, {}, placeAfter)) return;
  for (const Sided<NodeId> nodes : pairs) {
    if (growth.matching().areFree(nodes)) growth.pair(nodes, Evidence::kName);
  }
  growth.grow(kSureScore);
}

void pairSignature(Growth& growth, Sided<GraphId> graphs) {
  const auto [beforeModule, afterModule] = growth.matching().modules();
  const Graph& before = beforeModule->graph(graphs[kBefore]);
  const Graph& after = afterModule->graph(graphs[kAfter]);
  const bool agree = std::ranges::equal(before.parameters, after.parameters, [&](NodeId old, NodeId now) {
    return growth.features(kBefore).label(kIgnoringPosition, old) ==
           growth.features(kAfter).label(kIgnoringPosition, now);
  });
  for (std::size_t i = 0; i < std::min(before.parameters.size(), after.parameters.size()); ++i) {
    const Sided<NodeId> nodes{before.parameters[i], after.parameters[i]};
    if (beforeModule->node(nodes[kBefore]).captured != kNone) continue;
    if (agree && growth.matching().areFree(nodes)) growth.pair(nodes, Evidence::kPosition);
  }
  if (!agree) pairNamedParameters(growth, before, after);
  offerResults(growth, graphs, 0);
}

}  // namespace

void pairSignatures(Growth& growth) {
  const ModulePair& modules = growth.matching().modules();
  pairSignature(growth, {modules[kBefore]->entry(), modules[kAfter]->entry()});
  // Among several modules or public functions, the name says which one a caller gets.
  Sided<std::vector<KeyedNode>> named;
  for (const Side side : kSides) {
    for (GraphId id = 0; id < modules[side]->graphs().size(); ++id) {
      Hash key = 0;
      for (const Attribute& attribute : modules[side]->graph(id).attributes) {
        const bool namesModule =
            attribute.facet == Facet::kInterface && std::ranges::count(kModuleNameKeys, attribute.key.view()) > 0;
        if (namesModule || attribute.key == kPublicName) key += mixHash(attribute.key.hash(), attribute.value.hash());
      }
      if (key != 0 && id != modules[side]->entry()) named[side].push_back({.key = key, .node = id});
    }
  }
  forEachGroup(groupOf(named), [&](const Group& group) {
    if (isOnePair(group)) pairSignature(growth, firstOf(group));
  });
}

void pairUniqueNodes(Growth& growth) {
  pairUniqueBy(growth, bothCones);
  // Growth that arrives from the users must know of a rival that computes the very same expression.
  forEachFreeGroup(growth, expression, [&](const Group& group) {
    if (combinationsOf(group) == 1) growth.offer(firstOf(group), Evidence::kUnique);
  });
  for (int radius = kWidestRadius; radius >= kNarrowestSeedRadius; --radius) {
    pairUniqueBy(growth, surroundingsWithin(radius));
    growth.grow(kSureScore);
  }
}

void pairLeftovers(Growth& growth) {
  offerResults(growth, {growth.matching().module(kBefore).entry(), growth.matching().module(kAfter).entry()},
               kBridgeBonus);
  growth.grow(kLowestScore);
  pairLeftoversBy(growth, bothCones);
  pairLeftoversBy(growth, surroundingsWithin(kWidestRadius));
  pairLeftoversBy(growth, surroundingsWithin(kLeftoverRadius));
  pairLeftoversBy(growth, expression);
  pairLeftoversBy(growth, [](const NodeFeatures& features, NodeId node) { return features.label(kExact, node); });
}

}  // namespace opdiff
