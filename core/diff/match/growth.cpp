#include "core/diff/match/growth.h"

#include <utility>

#include "core/diff/match/weights.h"

namespace opdiff {
namespace {

// Pairs that spread from many places at once lie all over memory, so what they need is fetched this many pairs ahead.
constexpr std::size_t kFetchDistance = 4;

// Ever finer keys that split a group with too many combinations.
using Refinement = Hash (*)(const Growth&, Side, NodeId);
constexpr std::array<Refinement, 6> kRefinements{
    [](const Growth& growth, Side side, NodeId node) -> Hash { return growth.features(side).label(kSameOp, node); },
    [](const Growth& growth, Side side, NodeId node) { return growth.origins().key(kWholeOrigin, side, node); },
    [](const Growth& growth, Side side, NodeId node) -> Hash {
      return growth.features(side).label(kIgnoringPosition, node);
    },
    [](const Growth& growth, Side side, NodeId node) -> Hash {
      return growth.features(side).label(kIgnoringLayout, node);
    },
    [](const Growth& growth, Side side, NodeId node) { return growth.features(side).strict().bothWays(1, node); },
    [](const Growth& growth, Side side, NodeId node) {
      return growth.features(side).strict().bothWays(kWidestRadius, node);
    },
};

}  // namespace

Growth::Growth(const FeaturePair& features, Matching& matching, float leastScore, std::stop_token stop)
    : features_(features),
      matching_(matching),
      stop_(std::move(stop)),
      scorer_(features, matching, origins_),
      candidates_(features, matching, scorer_, leastScore),
      fresh_(matching.pairs()) {
  for (const Sided<NodeId> nodes : fresh_) scorer_.notePair(nodes);
}

bool Growth::isDone() const {
  return matching_.freeCount(kBefore) == 0 || matching_.freeCount(kAfter) == 0 || stop_.stop_requested();
}

void Growth::record(Sided<NodeId> nodes, Evidence evidence) {
  matching_.pair(nodes, evidence);
  scorer_.notePair(nodes);
  fresh_.push_back(nodes);
}

void Growth::pair(Sided<NodeId> nodes, Evidence evidence) {
  std::size_t next = fresh_.size();
  record(nodes, evidence);
  for (; next < fresh_.size(); ++next) {
    if (next + 2 * kFetchDistance < fresh_.size()) fetchLinks(fresh_[next + 2 * kFetchDistance]);
    if (next + kFetchDistance < fresh_.size()) fetchNeighbours(fresh_[next + kFetchDistance]);
    for (const Direction direction : kDirections) pairEqualNeighbours(fresh_[next], direction);
  }
}

void Growth::fetchLinks(Sided<NodeId> nodes) const {
  for (const Side side : kSides) {
    for (const Direction direction : kDirections) fetchAhead(features(side).links().of(direction, nodes[side]).data());
  }
}

void Growth::fetchNeighbours(Sided<NodeId> nodes) const {
  for (const Side side : kSides) {
    for (const Direction direction : kDirections) {
      for (const MatchLink& link : firstLinks(features(side).links().edges(direction, nodes[side]))) {
        if (!link.isDirect() || !matching_.isFree(side, link.node)) continue;
        features(side).strict().fetch(kWidestRadius, link.node);
        fetchAhead(matching_.module(side).inputs(link.node).data());
      }
    }
  }
}

template <typename KeyOf>
bool Growth::gather(Sided<NodeId> nodes, Direction direction, bool directOnly, KeyOf keyOf) {
  for (const Side side : kSides) {
    const Links& links = features(side).links();
    gathered_[side].clear();
    for (const MatchLink& link : directOnly ? links.edges(direction, nodes[side]) : links.of(direction, nodes[side])) {
      if ((directOnly && !link.isDirect()) || !matching_.isFree(side, link.node)) continue;
      gathered_[side].push_back(keyed(side, link.node, keyOf(features(side), link)));
    }
    if (gathered_[side].empty()) return false;
  }
  return true;
}

void Growth::pairEqualNeighbours(Sided<NodeId> nodes, Direction direction) {
  const auto keyOf = [](const NodeFeatures& features, const MatchLink& link) {
    return features.strict().bothWays(kWidestRadius, link.node) + link.role();
  };
  if (!gather(nodes, direction, /*directOnly=*/true, keyOf)) return;
  forEachGroup(groupOf(gathered_), [this](const Group& group) {
    const Sided<NodeId> alike = firstOf(group);
    if (isOnePair(group) && matching_.areFree(alike) && operandsAgree(alike)) record(alike, Evidence::kSurroundings);
  });
}

bool Growth::operandsAgree(Sided<NodeId> nodes) const {
  const std::span<const Edge> before = matching_.module(kBefore).dataInputs(nodes[kBefore]);
  const std::span<const Edge> after = matching_.module(kAfter).dataInputs(nodes[kAfter]);
  const auto agree = [&](const Edge& old, const Edge& now) {
    return matching_.partner(kBefore, old.producer) == now.producer || matching_.areFree({old.producer, now.producer});
  };
  const std::size_t checked = std::min({before.size(), after.size(), kMostOperandsChecked});
  // Nearly all do, which saves fetching the node.
  if (std::ranges::equal(before.first(checked), after.first(checked), agree)) return true;
  const Node& node = matching_.module(kBefore).node(nodes[kBefore]);
  const bool isUnordered =
      node.commutative || isOrdering(node.law) || matching_.slots(kBefore).ofOperands(nodes[kBefore]) != kNone;
  if (!isUnordered || before.size() != after.size()) return false;
  return before.size() > 2 || (before.size() == 2 && agree(before[0], after[1]) && agree(before[1], after[0]));
}

void Growth::offer(Sided<NodeId> nodes, Evidence evidence, float bonus) {
  const bool sameOp =
      features(kBefore).label(kSameOp, nodes[kBefore]) == features(kAfter).label(kSameOp, nodes[kAfter]);
  if (sameOp) offerAnyOps(nodes, evidence, bonus);
}

void Growth::offerAnyOps(Sided<NodeId> nodes, Evidence evidence, float bonus) {
  if (!matching_.areFree(nodes) || crossesReducer(features_, nodes)) return;
  const auto elementOf = [&](Side side) {
    const Type* type = matching_.module(side).typeOf({nodes[side]});
    return type == nullptr ? Symbol() : type->element;
  };
  // Then only its op speaks for it.
  if (origins_.conflict(nodes) && elementOf(kBefore) != elementOf(kAfter)) return;
  candidates_.offer(nodes, evidence, bonus);
}

void Growth::offerAll(const Group& group, Evidence evidence, float bonus) {
  for (const KeyedNode& before : group[kBefore]) {
    for (const KeyedNode& after : group[kAfter]) offer({before.node, after.node}, evidence, bonus);
  }
}

// Recurses only as deep as kRefinements is long.
void Growth::offerAlike(const Group& nodes, Evidence evidence, std::size_t refinement) {
  for (const Side side : kSides) {
    for (KeyedNode& entry : nodes[side]) entry.key = kRefinements[refinement](*this, side, entry.node);
  }
  forEachGroup(nodes, [&](const Group& group) {
    if (combinationsOf(group) <= kMostCombinations) {
      offerAll(group, evidence);
    } else if (refinement + 1 < kRefinements.size()) {
      offerAlike(group, evidence, refinement + 1);
    }
  });
}

void Growth::offerNeighbours(Sided<NodeId> nodes, Direction direction) {
  if (!gather(nodes, direction, /*directOnly=*/false, [](const NodeFeatures&, const MatchLink&) { return Hash(); }))
    return;
  for (std::vector<KeyedNode>& neighbours : gathered_) {
    std::ranges::sort(neighbours);
    neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
  }
  const bool isLarge = combinationsOf(groupOf(gathered_)) > kMostCombinations;
  offerAlike(groupOf(gathered_), Evidence::kNeighbours);
  if (isLarge) offerSameRoles(nodes, direction);
}

// In a long list of like operands the slot is all that tells them apart.
void Growth::offerSameRoles(Sided<NodeId> nodes, Direction direction) {
  const auto keyOf = [](const NodeFeatures& features, const MatchLink& link) {
    return Hash{features.label(kSameOp, link.node)} << 32U | link.role();
  };
  if (!gather(nodes, direction, /*directOnly=*/true, keyOf)) return;
  forEachGroup(groupOf(gathered_), [this](const Group& group) {
    if (combinationsOf(group) == 1) offer(firstOf(group), Evidence::kNeighbours);
  });
}

void Growth::offerParameters(Sided<NodeId> callers) {
  const auto [before, after] = matching_.modules();
  const Sided<std::span<const Callee>> callees{before->callees(callers[kBefore]), after->callees(callers[kAfter])};
  for (std::size_t i = 0; i < std::min(callees[kBefore].size(), callees[kAfter].size()); ++i) {
    const std::vector<NodeId>& old = before->graph(callees[kBefore][i].graph).parameters;
    const std::vector<NodeId>& now = after->graph(callees[kAfter][i].graph).parameters;
    for (std::size_t j = 0; j < std::min(old.size(), now.size()); ++j) offer({old[j], now[j]}, Evidence::kNeighbours);
  }
}

void Growth::keepBordering(std::vector<Sided<NodeId>>& pairs) const {
  const Module& module = matching_.module(kBefore);
  if (pairs.size() < std::max(module.nodes().size() / 2, matching_.freeCount(kBefore))) return;
  std::vector<bool> borders(module.nodes().size());
  std::vector<bool> hasFreeParameter(module.graphs().size());
  for (NodeId node = 0; node < borders.size(); ++node) {
    if (!matching_.isFree(kBefore, node)) continue;
    for (const Direction direction : kDirections) {
      for (const MatchLink& link : features(kBefore).links().of(direction, node)) borders[link.node] = true;
    }
    if (module.node(node).opClass == OpClass::kParameter) hasFreeParameter[module.node(node).graph] = true;
  }
  for (GraphId graph = 0; graph < hasFreeParameter.size(); ++graph) {
    for (const NodeId caller : hasFreeParameter[graph] ? module.callers(graph) : std::span<const NodeId>())
      borders[caller] = true;
  }
  std::erase_if(pairs, [&](Sided<NodeId> nodes) { return !borders[nodes[kBefore]]; });
}

void Growth::grow(float floor) {
  while (!isDone()) {
    keepBordering(fresh_);
    for (const Sided<NodeId>& nodes : fresh_) {
      for (const Direction direction : kDirections) offerNeighbours(nodes, direction);
      offerParameters(nodes);
    }
    fresh_.clear();
    const std::optional<Candidates::Choice> best = candidates_.takeBest(floor);
    if (!best) return;
    pair(best->nodes, best->evidence);
  }
}

}  // namespace opdiff
