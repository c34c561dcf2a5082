#include "core/diff/match/skeleton_pairs.h"

#include <algorithm>

#include "core/diff/match/groups.h"
#include "core/diff/match/weights.h"

namespace opdiff {
namespace {

// Orders texts as their first eight bytes do.
Hash firstLettersOf(std::string_view text) {
  Hash letters = 0;
  for (std::size_t i = 0; i < sizeof letters; ++i)
    letters = letters << 8U | (i < text.size() ? static_cast<unsigned char>(text[i]) : 0U);
  return letters;
}

// Of a function's instances the first in this order gets its node, so the order must not be the file's.
std::vector<Sided<NodeId>> pairsInOrderOfNames(const Matching& matching) {
  const std::vector<Sided<NodeId>> pairs = matching.pairs();
  std::vector<std::pair<std::string_view, std::string_view>> names;
  std::vector<KeyedNode> order;
  for (const Sided<NodeId> nodes : pairs) {
    const auto nameOn = [&](Side side) { return matching.module(side).node(nodes[side]).name.view(); };
    names.emplace_back(std::min(nameOn(kBefore), nameOn(kAfter)), std::max(nameOn(kBefore), nameOn(kAfter)));
    order.push_back({.key = firstLettersOf(names.back().first), .node = static_cast<NodeId>(order.size())});
  }
  // The names lie far apart in memory, so they are read only where their first letters tie.
  sortManyNodes(order);
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::find_if(first, order.end(), [&](const KeyedNode& entry) { return entry.key != first->key; });
    std::ranges::sort(first, end, {}, [&](const KeyedNode& entry) { return std::pair(names[entry.node], entry.node); });
    first = end;
  }
  std::vector<Sided<NodeId>> sorted;
  sorted.reserve(order.size());
  for (const KeyedNode& entry : order) sorted.push_back(pairs[entry.node]);
  return sorted;
}

}  // namespace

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
  for (const Sided<NodeId> nodes : pairsInOrderOfNames(ofSkeletons)) {
    Pair pair{.evidence = ofSkeletons.evidence(kBefore, nodes[kBefore])};
    std::ranges::copy(skeletons[kBefore]->calls[nodes[kBefore]], std::back_inserter(pair.calls));
    for (const Side side : kSides) {
      const std::span<const NodeId> members = skeletons[side]->members[nodes[side]];
      std::ranges::unique_copy(members, std::back_inserter(pair.members[side]));
    }
    if (!pair.members[kBefore].empty() && !pair.members[kAfter].empty()) pairs_.push_back(std::move(pair));
  }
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
