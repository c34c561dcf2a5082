#include "core/view/fold/folding.h"

#include <algorithm>
#include <map>
#include <queue>
#include <ranges>
#include <set>

#include "core/view/fold/part_runs.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostNodesUnfolded = 30;

NodeGroup joined(std::span<const NodeGroup> groups) {
  NodeGroup whole;
  for (const NodeGroup& group : groups) whole.nodes.insert(whole.nodes.end(), group.nodes.begin(), group.nodes.end());
  return whole;
}

// Joins neighbours, smallest first, until at most `most` groups are left.
std::vector<NodeGroup> joinNeighbours(std::span<const NodeGroup> groups, std::size_t most) {
  // A stretch is known by the index at which it starts; `before[i]` counts the nodes ahead of group i.
  std::vector<std::size_t> before{0};
  std::set<std::size_t> starts{0};
  for (const NodeGroup& group : groups) {
    starts.insert(before.size());
    before.push_back(before.back() + group.nodes.size());
  }
  const auto sizeWithout = [&](std::size_t cut) {
    const auto at = starts.find(cut);
    return before[*std::next(at)] - before[*std::prev(at)];
  };
  using Cut = std::pair<std::size_t, std::size_t>;
  std::priority_queue<Cut, std::vector<Cut>, std::greater<>> cuts;
  for (std::size_t cut = 1; cut < groups.size(); ++cut) cuts.emplace(sizeWithout(cut), cut);
  while (starts.size() > most + 1) {
    const auto [size, cut] = cuts.top();
    cuts.pop();
    if (size == sizeWithout(cut)) {
      starts.erase(cut);
    } else {
      cuts.emplace(sizeWithout(cut), cut);
    }
  }
  std::vector<NodeGroup> result;
  for (auto at = starts.begin(); std::next(at) != starts.end(); ++at) {
    result.push_back(joined(groups.subspan(*at, *std::next(at) - *at)));
  }
  return result;
}

std::vector<NodeGroup> oneByOne(std::span<const UnionNodeId> nodes) {
  std::vector<NodeGroup> groups;
  groups.reserve(nodes.size());
  for (const UnionNodeId node : nodes) groups.push_back({{node}});
  return groups;
}

// Gives each node that is not shown a depth, such that no shown node lies on a path between two of one depth.
std::vector<std::uint32_t> depthsAround(const RankedGraph& ranked, const std::vector<bool>& shown) {
  std::vector<std::uint32_t> depth(ranked.graph.size());
  for (const UnionNodeId node : ranked.order) {
    for (const UnionEdge& edge : ranked.graph.inputs(node)) {
      if (ranked.isForward(edge)) depth[node] = std::max(depth[node], depth[edge.from] + (shown[edge.from] ? 1 : 0));
    }
  }
  // What feeds no shown node joins its users: a layer's weights belong with the layer, not at the top.
  for (const UnionNodeId node : ranked.order | std::views::reverse) {
    std::uint32_t ofUsers = kNone;
    for (const UnionEdge& edge : ranked.graph.outputs(node)) {
      if (ranked.isForward(edge)) ofUsers = std::min(ofUsers, shown[edge.to] ? depth[node] : depth[edge.to]);
    }
    depth[node] = ofUsers;
  }
  return depth;
}

}  // namespace

std::vector<NodeGroup> foldAround(const RankedGraph& ranked, const std::vector<bool>& shown) {
  const std::vector<std::uint32_t> depth = depthsAround(ranked, shown);
  std::map<std::uint32_t, NodeGroup> byDepth;
  for (const UnionNodeId node : ranked.order) {
    if (!shown[node]) byDepth[depth[node]].nodes.push_back(node);
  }
  std::vector<NodeGroup> groups;
  groups.reserve(byDepth.size());
  for (auto& entry : byDepth) groups.push_back(std::move(entry.second));
  return groups;
}

std::vector<NodeGroup> cutInto(const RankedGraph& ranked, const NodeGroup& group, std::size_t mostGroups,
                               std::size_t leastNodes) {
  std::vector<NodeGroup> runs;
  for (Run& run : runsByPart(ranked, groupByPart(ranked, group.nodes, mostGroups))) runs.push_back({std::move(run)});
  if (runs.size() == 1) {
    runs = oneByOne(inFileOrder(ranked, group.nodes));
    mostGroups = std::min(mostGroups, group.nodes.size() / leastNodes + 2);
  }
  std::vector<NodeGroup> groups = joinNeighbours(runs, mostGroups);
  for (NodeGroup& part : groups)
    std::ranges::sort(part.nodes, {}, [&](UnionNodeId node) { return ranked.place[node]; });
  return groups;
}

std::vector<NodeGroup> unfold(const RankedGraph& ranked, const NodeGroup& group, std::size_t mostGroups) {
  if (group.nodes.size() <= kMostNodesUnfolded) return oneByOne(group.nodes);
  return cutInto(ranked, group, mostGroups, kMostNodesUnfolded);
}

}  // namespace opdiff
