#include <utility>

#include "core/diff/match/stages.h"
#include "core/diff/match/weights.h"
#include "core/graph/cost_rules.h"

namespace opdiff {
namespace {

class ChangedOpFinder {
 public:
  explicit ChangedOpFinder(Growth& growth) : growth_(growth), matching_(growth.matching()) {}

  void run() {
    pending_ = matching_.pairs();
    growth_.keepBordering(pending_);
    while (!pending_.empty()) {
      for (const Sided<NodeId>& pair : std::exchange(pending_, {})) {
        for (const Direction direction : kDirections) proposeNeighbours(pair, direction);
      }
      pairProposed();
    }
    growth_.grow(kLowestScore);
  }

 private:
  // The free neighbours that are alone in their role on each side.
  void proposeNeighbours(Sided<NodeId> pair, Direction direction) {
    for (const Side side : kSides) {
      neighbours_[side].clear();
      for (const MatchLink& link : growth_.features(side).links().of(direction, pair[side])) {
        if (!link.isDirect() || link.slot == MatchLink::kControlSlot || link.isBinding() ||
            !matching_.isFree(side, link.node))
          continue;
        // A user's slots say nothing once its op has changed.
        neighbours_[side].push_back(growth_.keyed(side, link.node, direction == kUp ? link.role() : 0));
      }
    }
    forEachGroup(groupOf(neighbours_), [this](const Group& group) {
      if (isOnePair(group) && fillSamePlace(firstOf(group))) proposed_.push_back(firstOf(group));
    });
  }

  void pairProposed() {
    std::ranges::sort(proposed_, {}, [this](Sided<NodeId> nodes) {
      return tieBreakOf({&growth_.features(kBefore), &growth_.features(kAfter)}, nodes);
    });
    for (const Sided<NodeId>& nodes : std::exchange(proposed_, {})) {
      if (!matching_.areFree(nodes)) continue;
      growth_.pair(nodes, Evidence::kPlace);
      pending_.push_back(nodes);
    }
  }

  bool fillSamePlace(Sided<NodeId> nodes) const {
    const auto [before, after] = matching_.modules();
    if (!mayChangeOp(before->node(nodes[kBefore])) || !mayChangeOp(after->node(nodes[kAfter]))) return false;
    if (growth_.origins().conflict(nodes)) return false;
    if (crossesReducer({&growth_.features(kBefore), &growth_.features(kAfter)}, nodes)) return false;
    if (areOneLayer(nodes)) return true;
    const auto types = [&](Side side) { return matching_.module(side).types(nodes[side]); };
    const bool typesAgree = types(kBefore).empty() || types(kAfter).empty() ||
                            std::ranges::equal(types(kBefore), types(kAfter), {}, &Type::shape, &Type::shape);
    const auto isUnused = [&](Side side) { return growth_.features(side).links().users(nodes[side]).empty(); };
    const bool usersAgree = (isUnused(kBefore) && isUnused(kAfter)) || shareNeighbour(nodes, kDown);
    return typesAgree && usersAgree && shareNeighbour(nodes, kUp);
  }

  // Two products that alone read one weight or bias, though all around them may be new.
  bool areOneLayer(Sided<NodeId> nodes) const {
    const auto [before, after] = matching_.modules();
    const auto isOwnWeight = [&](const Edge& edge) {
      const NodeId partner = matching_.partner(kBefore, edge.producer);
      return partner != kNone && before->node(edge.producer).opClass == OpClass::kConstant &&
             before->outputs(edge.producer).size() == 1 && after->outputs(partner).size() == 1 &&
             after->edge(after->outputs(partner).front()).consumer == nodes[kAfter];
    };
    const std::span<const Edge> inputs = before->dataInputs(nodes[kBefore]);
    return std::ranges::any_of(inputs.first(std::min(inputs.size(), kMostLinksRead)), isOwnWeight) &&
           kindOf(*before, nodes[kBefore]) == OpKind::kContraction &&
           kindOf(*after, nodes[kAfter]) == OpKind::kContraction;
  }

  bool shareNeighbour(Sided<NodeId> nodes, Direction direction) const {
    const auto linksOf = [&](Side side) {
      return firstLinks(growth_.features(side).links().of(direction, nodes[side]));
    };
    return std::ranges::any_of(linksOf(kBefore), [&](const MatchLink& old) {
      return old.isDirect() && std::ranges::any_of(linksOf(kAfter), [&](const MatchLink& now) {
               return now.isDirect() && matching_.partner(kBefore, old.node) == now.node;
             });
    });
  }

  Growth& growth_;
  const Matching& matching_;
  std::vector<Sided<NodeId>> pending_;
  std::vector<Sided<NodeId>> proposed_;
  Sided<std::vector<KeyedNode>> neighbours_;
};

}  // namespace

void pairChangedOps(Growth& growth) { ChangedOpFinder(growth).run(); }

}  // namespace opdiff
