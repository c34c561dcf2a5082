#include "core/diff/match/tangles.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "core/diff/match/weights.h"

namespace opdiff {
namespace {

// Two nodes that are to be partners. Their old partners then become partners too.
struct Exchange {
  Sided<NodeId> nodes{};
  int gain = 0;
  std::uint64_t tieBreak = 0;
};

class Untangler {
 public:
  Untangler(const ProfilePair& profiles, Matching& matching) : profiles_(profiles), matching_(matching) {}

  // Returns whether the matching improved.
  bool sweep() {
    std::vector<Sided<NodeId>> crossed;
    for (NodeId node = 0; node < matching_.module(kBefore).nodes().size(); ++node) {
      if (!matching_.isFree(kBefore, node) && readsOtherPair(pairOf(kBefore, node)))
        crossed.push_back(pairOf(kBefore, node));
    }
    std::ranges::sort(crossed, {}, [this](Sided<NodeId> pair) {
      return std::pair(tieBreakOf(pair), std::min(tieBreakOf(kBefore, pair), tieBreakOf(kAfter, pair)));
    });
    bool improved = false;
    for (const Sided<NodeId>& pair : crossed) {
      for (const Direction way : {kDown, kUp}) {
        if (pairOf(kBefore, pair[kBefore]) == pair && followCrossing(pair, way)) improved = true;
      }
    }
    return improved;
  }

 private:
  Sided<NodeId> pairOf(Side side, NodeId node) const { return oriented(side, node, matching_.partner(side, node)); }
  Sided<NodeId> oldPartnersOf(Sided<NodeId> nodes) const {
    return {matching_.partner(kAfter, nodes[kAfter]), matching_.partner(kBefore, nodes[kBefore])};
  }
  std::uint64_t tieBreakOf(Side side, Sided<NodeId> nodes) const {
    return profiles_[side]->links().tieBreak(nodes[side]);
  }
  std::uint64_t tieBreakOf(Sided<NodeId> nodes) const { return tieBreakOf(kBefore, nodes) + tieBreakOf(kAfter, nodes); }

  bool readsOtherPair(Sided<NodeId> pair) const {
    const std::span<const Edge> before = matching_.module(kBefore).dataInputs(pair[kBefore]);
    const std::span<const Edge> after = matching_.module(kAfter).dataInputs(pair[kAfter]);
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      const NodeId partner = matching_.partner(kBefore, before[i].producer);
      if (partner != kNone && partner != after[i].producer && !matching_.isFree(kAfter, after[i].producer)) return true;
    }
    return false;
  }

  std::span<const MatchLink> edgesOf(Side side, Direction direction, NodeId node) {
    const std::span<const MatchLink> edges = profiles_[side]->links().edgesUnlessHub(direction, node);
    edgesRead_ += edges.size();
    return edges;
  }

  // How well an edge of one of `nodes`, to a paired node, is kept by the other: in its slot, in another, or not at all.
  int keptWeight(Side side, Direction direction, const MatchLink& link, Sided<NodeId> nodes) {
    const Side other = otherSide(side);
    int weight = 0;
    for (const MatchLink& mirror : edgesOf(other, direction, nodes[other])) {
      if (!mirror.isDirect() || mirror.node != matching_.partner(side, link.node)) continue;
      weight = std::max(weight, mirror.role() == link.role() ? kKeptEdge : kShiftedEdge);
    }
    return weight;
  }

  int fit(Sided<NodeId> nodes) {
    int total = 0;
    for (const Side side : kSides) {
      if (profiles_[kBefore]->label(kExact, nodes[kBefore]) == profiles_[kAfter]->label(kExact, nodes[kAfter]))
        total += kKeptEdge;
      for (const Direction direction : kDirections) {
        for (const MatchLink& link : edgesOf(side, direction, nodes[side])) {
          if (link.isDirect() && !matching_.isFree(side, link.node)) total += keptWeight(side, direction, link, nodes);
        }
      }
    }
    return total;
  }

  // An edge between the two would upset the count of what is gained.
  bool mayTradePlaces(Side side, NodeId one, NodeId other) const {
    const Profile& profile = *profiles_[side];
    const auto isMovable = [&](NodeId node, NodeId rival) {
      const std::span<const MatchLink> operands = profile.links().of(kUp, node);
      return matching_.evidence(side, node) > Evidence::kPosition && !profile.links().isHub(node) &&
             std::ranges::none_of(operands,
                                  [&](const MatchLink& link) { return link.isDirect() && link.node == rival; }) &&
             std::ranges::find(exchanged_, node, [side](Sided<NodeId> pair) { return pair[side]; }) == exchanged_.end();
    };
    return one != other && profile.label(kButLayout, one) == profile.label(kButLayout, other) &&
           profile.module().node(one).graph == profile.module().node(other).graph && isMovable(one, other) &&
           isMovable(other, one);
  }

  void consider(Sided<NodeId> nodes, std::optional<Exchange>& best) {
    const Sided<NodeId> others = oldPartnersOf(nodes);
    for (const Side side : kSides) {
      if (others[kBefore] == kNone || others[kAfter] == kNone || !mayTradePlaces(side, nodes[side], others[side]))
        return;
    }
    const int gain =
        fit(nodes) + fit(others) - fit(pairOf(kBefore, nodes[kBefore])) - fit(pairOf(kAfter, nodes[kAfter]));
    const Exchange exchange{nodes, gain, tieBreakOf(nodes) + tieBreakOf(others)};
    if (!best || std::tie(exchange.gain, exchange.tieBreak) > std::tie(best->gain, best->tieBreak)) best = exchange;
  }

  // Tries for `node` each partner that would keep its edge to `neighbour`, which lies in `direction`.
  void considerMending(Side side, NodeId node, NodeId neighbour, Direction direction, std::uint32_t role,
                       std::optional<Exchange>& best) {
    for (const MatchLink& mirror : edgesOf(otherSide(side), opposite(direction), matching_.partner(side, neighbour))) {
      if (mirror.isDirect() && mirror.role() == role) consider(oriented(side, node, mirror.node), best);
    }
  }

  // Tries to mend each broken edge of `pair` by a new partner for the end that lies in `way`.
  void considerAround(Sided<NodeId> pair, Direction way, std::optional<Exchange>& best) {
    for (const Side side : kSides) {
      for (const Direction direction : kDirections) {
        for (const MatchLink& link : edgesOf(side, direction, pair[side])) {
          if (!link.isDirect() || matching_.isFree(side, link.node) || keptWeight(side, direction, link, pair) > 0)
            continue;
          if (direction == way) considerMending(side, link.node, pair[side], opposite(direction), link.role(), best);
          if (direction != way) considerMending(side, pair[side], link.node, direction, link.role(), best);
        }
      }
    }
  }

  // Once it has set out, it may have to turn, as for an operand that hangs from the chain.
  std::optional<Exchange> nextExchange(Sided<NodeId> start, Direction way) {
    std::optional<Exchange> best;
    if (exchanged_.empty()) considerAround(start, way, best);
    for (const Sided<NodeId>& pair : exchanged_) {
      for (const Direction either : kDirections) considerAround(pair, either, best);
    }
    return best;
  }

  bool followCrossing(Sided<NodeId> start, Direction way) {
    std::vector<std::pair<Sided<NodeId>, Evidence>> oldPairs;
    int gain = 0;
    int bestGain = 0;
    std::size_t bestLength = 0;
    exchanged_.clear();
    while (oldPairs.size() < bestLength + 2 * kTanglePatience && edgesRead_ < kMostTangleEdgesRead) {
      const std::optional<Exchange> best = nextExchange(start, way);
      if (!best) break;
      const Sided<NodeId> others = oldPartnersOf(best->nodes);
      for (const Side side : kSides) {
        oldPairs.emplace_back(pairOf(side, best->nodes[side]), matching_.evidence(side, best->nodes[side]));
        matching_.unpair(oldPairs.back().first);
      }
      for (const Sided<NodeId>& pair : {best->nodes, others}) {
        matching_.pair(pair, Evidence::kSeam);
        exchanged_.push_back(pair);
      }
      gain += best->gain;
      if (gain > bestGain) std::tie(bestGain, bestLength) = std::pair(gain, oldPairs.size());
    }
    for (const Sided<NodeId>& pair : std::span(exchanged_).subspan(bestLength)) matching_.unpair(pair);
    for (const auto& [pair, evidence] : std::span(oldPairs).subspan(bestLength)) matching_.pair(pair, evidence);
    return bestLength > 0;
  }

  ProfilePair profiles_;
  Matching& matching_;
  // The new pairs of the crossing that is being followed. A node changes its partner once on the way.
  std::vector<Sided<NodeId>> exchanged_;
  std::size_t edgesRead_ = 0;
};

}  // namespace

void untangle(const ProfilePair& profiles, Matching& matching) {
  Untangler untangler(profiles, matching);
  for (int round = 0; round < kMostTangleRounds && untangler.sweep();) ++round;
}

}  // namespace opdiff
