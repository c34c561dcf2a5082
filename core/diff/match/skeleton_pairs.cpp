#include "core/diff/match/skeleton_pairs.h"

#include <algorithm>

#include "core/diff/match/groups.h"
#include "core/diff/match/weights.h"

namespace opdiff {

bool needsSkeletons(const Matching& matching) {
  return std::ranges::all_of(kSides, [&](Side side) {
    std::size_t ops = 0;
    std::size_t free = 0;
    for (NodeId node = 0; node < matching.module(side).nodes().size(); ++node) {
      if (!isInSkeleton(matching.module(side).node(node))) continue;
      ++ops;
      free += matching.isFree(side, node);
    }
    return free > kFewestFreeOps && 100 * free > kFreeOpsPercent * ops;
  });
}

bool keepsMostEdges(const Matching& matching) {
  const auto [before, after] = matching.modules();
  std::size_t kept = 0;
  for (const Edge& edge : before->edges()) {
    const NodeId user = matching.partner(kBefore, edge.consumer);
    if (user == kNone) continue;
    const std::span<const Edge> inputs = after->inputs(user);
    const std::span<const Edge> near = inputs.first(std::min(inputs.size(), kMostLinksRead));
    kept += std::ranges::count(near, matching.partner(kBefore, edge.producer), &Edge::producer) > 0;
  }
  return 100 * kept > kKeptEdgesPercent * std::min(before->edges().size(), after->edges().size());
}

SkeletonPairs::SkeletonPairs(const Sided<const Skeleton*>& skeletons, const Matching& ofSkeletons) {
  for (const Sided<NodeId> nodes : ofSkeletons.pairs()) {
    Pair pair{.evidence = ofSkeletons.evidence(kBefore, nodes[kBefore])};
    std::ranges::copy(skeletons[kBefore]->calls[nodes[kBefore]], std::back_inserter(pair.calls));
    for (const Side side : kSides) {
      const std::span<const NodeId> members = skeletons[side]->members[nodes[side]];
      pair.names[side] = skeletons[side]->module.node(nodes[side]).name;
      std::ranges::unique_copy(members, std::back_inserter(pair.members[side]));
    }
    if (!pair.members[kBefore].empty() && !pair.members[kAfter].empty()) pairs_.push_back(std::move(pair));
  }
  // Of a function's instances the first in this order gets its node, so the order must not be the file's.
  const auto namesOf = [&](const Pair& pair) {
    const auto nameOn = [&](Side side) { return pair.names[side].view(); };
    return std::pair(std::min(nameOn(kBefore), nameOn(kAfter)), std::max(nameOn(kBefore), nameOn(kAfter)));
  };
  std::ranges::stable_sort(pairs_, {}, namesOf);
}

void SkeletonPairs::apply(Matching& matching) const {
  for (const Sided<NodeId> nodes : matching.pairs()) {
    if (matching.evidence(kBefore, nodes[kBefore]) > Evidence::kPosition) matching.unpair(nodes);
  }
  for (const Pair& pair : pairs_) {
    Sided<std::vector<KeyedNode>> free;
    for (const Side side : kSides) {
      for (const NodeId member : pair.members[side]) {
        if (matching.isFree(side, member)) free[side].push_back({.node = member});
      }
    }
    forEachPairInOrder(groupOf(free), [&](Sided<NodeId> both) { matching.pair(both, pair.evidence); });
  }
}

void SkeletonPairs::markClones(Matching& matching) const {
  for (const Pair& pair : pairs_) {
    for (const NodeId call : pair.calls) {
      for (const NodeId op : pair.members[kAfter]) matching.addToInstance(call, op);
    }
    for (const Side side : kSides) {
      for (const NodeId member : pair.members[side]) {
        if (matching.isFree(side, member)) matching.setCounterpart(side, member, pair.members[otherSide(side)].front());
      }
    }
  }
}

}  // namespace opdiff
