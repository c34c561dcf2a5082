#include "core/diff/match/seams.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "core/diff/match/weights.h"

namespace opdiff {
namespace {

// `keeper` gives up its partner for `taken`, which lies on `side`.
struct Step {
  Side side = kBefore;
  NodeId keeper = kNone;
  NodeId taken = kNone;
  int gain = 0;
};

class SeamWalker {
 public:
  SeamWalker(const ProfilePair& profiles, Matching& matching) : profiles_(profiles), matching_(matching) {
    for (const Side side : kSides) {
      for (NodeId node = 0; node < matching.module(side).nodes().size(); ++node) {
        if (matching.isFree(side, node)) free_[side].push_back(node);
      }
    }
  }

  // Returns whether the matching improved.
  bool walk() {
    std::vector<std::pair<Step, Evidence>> undo;
    int gain = 0;
    int bestGain = kLeastSeamGain - 1;
    std::size_t bestLength = 0;
    stepped_ = {};
    while (undo.size() < bestLength + kSeamPatience && edgesRead_ < kMostSeamEdgesRead) {
      const std::optional<Step> step = bestStep();
      if (!step) break;
      const Side keeperSide = otherSide(step->side);
      undo.emplace_back(Step{step->side, step->keeper, matching_.partner(keeperSide, step->keeper)},
                        matching_.evidence(keeperSide, step->keeper));
      take(*step, Evidence::kSeam);
      stepped_[keeperSide].insert(step->keeper);
      stepped_[step->side].insert(step->taken);
      gain += step->gain;
      if (gain > bestGain) std::tie(bestGain, bestLength) = std::pair(gain, undo.size());
    }
    for (; undo.size() > bestLength; undo.pop_back()) take(undo.back().first, undo.back().second);
    return bestLength > 0;
  }

 private:
  const Links& links(Side side) const { return profiles_[side]->links(); }

  std::span<const MatchLink> edgesOf(Side side, Direction direction, NodeId node) const {
    return links(side).edgesUnlessHub(direction, node);
  }

  void take(const Step& step, Evidence evidence) {
    const NodeId released = matching_.partner(otherSide(step.side), step.keeper);
    matching_.unpair(oriented(step.side, released, step.keeper));
    matching_.pair(oriented(step.side, step.taken, step.keeper), evidence);
    *std::ranges::find(free_[step.side], step.taken) = released;
  }

  // How many edges of `node`, and whether its label, would be kept with `keeper` as its partner.
  int fit(Side side, NodeId node, NodeId keeper) {
    const Side other = otherSide(side);
    int kept = profiles_[side]->label(kButLayout, node) == profiles_[other]->label(kButLayout, keeper);
    for (const Direction direction : kDirections) {
      for (const MatchLink& link : edgesOf(side, direction, node)) {
        if (!link.isDirect() || matching_.isFree(side, link.node)) continue;
        edgesRead_ += edgesOf(other, direction, keeper).size();
        const NodeId lower = direction == kUp ? node : link.node;
        const bool slotsShift = matching_.module(side).dataInputs(lower).size() > kLongestFixedList;
        kept += std::ranges::any_of(edgesOf(other, direction, keeper), [&](const MatchLink& mirror) {
          return mirror.node == matching_.partner(side, link.node) && mirror.isDirect() &&
                 (slotsShift || mirror.role() == link.role());
        });
      }
    }
    return kept;
  }

  bool mayTake(Side side, NodeId node, NodeId keeper) const {
    const Side other = otherSide(side);
    return !matching_.isFree(other, keeper) && matching_.evidence(other, keeper) > Evidence::kPosition &&
           profiles_[side]->label(kButPosition, node) == profiles_[other]->label(kButPosition, keeper) &&
           profiles_[side]->operandShapes(node) == profiles_[other]->operandShapes(keeper) &&
           !stepped_[other].contains(keeper) && !links(other).isHub(keeper) &&
           !links(side).isHub(matching_.partner(other, keeper));
  }

  auto rankOf(const Step& step) const {
    return std::pair(step.gain, std::uint64_t{links(step.side).tieBreak(step.taken)} +
                                    links(otherSide(step.side)).tieBreak(step.keeper));
  }

  // Tries the nodes that stand to a neighbour's partner as `node` stands to that neighbour.
  void considerTakers(Side side, NodeId node, Direction direction, std::optional<Step>& best) {
    const Side other = otherSide(side);
    for (const MatchLink& link : edgesOf(side, direction, node)) {
      if (!link.isDirect() || matching_.isFree(side, link.node)) continue;
      for (const MatchLink& mirror : edgesOf(other, opposite(direction), matching_.partner(side, link.node))) {
        ++edgesRead_;
        if (!mirror.isDirect() || mirror.role() != link.role() || !mayTake(side, node, mirror.node)) continue;
        const int gain = fit(side, node, mirror.node) - fit(side, matching_.partner(other, mirror.node), mirror.node);
        const Step step{side, mirror.node, node, gain};
        if (!best || rankOf(step) > rankOf(*best)) best = step;
      }
    }
  }

  std::optional<Step> bestStep() {
    std::optional<Step> best;
    for (const Side side : kSides) {
      for (const NodeId node : free_[side]) {
        if (links(side).isHub(node)) continue;
        for (const Direction direction : kDirections) considerTakers(side, node, direction, best);
      }
    }
    return best;
  }

  const ProfilePair& profiles_;
  Matching& matching_;
  Sided<std::vector<NodeId>> free_;
  // A node changes its partner once in a walk.
  Sided<absl::flat_hash_set<NodeId>> stepped_;
  std::size_t edgesRead_ = 0;
};

}  // namespace

void tidySeams(const ProfilePair& profiles, Matching& matching) {
  if (matching.freeCount(kBefore) + matching.freeCount(kAfter) > kWidestSeam) return;
  SeamWalker walker(profiles, matching);
  for (bool improved = true; improved;) improved = walker.walk();
}

}  // namespace opdiff
