#include "core/view/fold/isolation.h"

#include <algorithm>
#include <ranges>

namespace opdiff {
namespace {

// With every node on a path between two of them, so that any stretch of them by rank is convex.
std::vector<bool> convexHullOf(const RankedGraph& ranked, const std::vector<bool>& members) {
  std::vector<bool> below = members;
  for (const UnionNodeId node : ranked.order) {
    for (const UnionEdge& edge : ranked.graph.inputs(node)) {
      if (ranked.isForward(edge) && below[edge.from]) below[node] = true;
    }
  }
  std::vector<bool> hull = members;
  for (const UnionNodeId node : ranked.order | std::views::reverse) {
    for (const UnionEdge& edge : ranked.graph.outputs(node)) {
      if (ranked.isForward(edge) && hull[edge.to] && below[node]) hull[node] = true;
    }
  }
  return hull;
}

}  // namespace

std::vector<NodeGroup> isolate(const RankedGraph& ranked, const std::vector<bool>& members,
                               const std::vector<bool>& pinned, std::size_t mostBoxes) {
  const bool fits = std::cmp_less_equal(std::ranges::count(members, true), mostBoxes);
  const std::vector<bool> shown = fits ? members : convexHullOf(ranked, members);
  std::vector<NodeGroup> groups = foldAround(ranked, shown);
  std::vector<NodeGroup> stretches(1);
  std::size_t alone = 0;
  std::size_t folded = 0;
  for (const UnionNodeId node : ranked.order) {
    if (!shown[node]) continue;
    if (fits || pinned[node]) {
      groups.push_back({{node}});
      stretches.emplace_back();
      ++alone;
    } else {
      stretches.back().nodes.push_back(node);
      ++folded;
    }
  }
  const std::size_t room = mostBoxes - std::min(mostBoxes, alone);
  for (const NodeGroup& stretch : stretches) {
    if (stretch.nodes.empty()) continue;
    const std::size_t share = std::max<std::size_t>(1, room * stretch.nodes.size() / folded);
    std::ranges::move(cutInto(ranked, stretch, share, 1), std::back_inserter(groups));
  }
  return groups;
}

}  // namespace opdiff
