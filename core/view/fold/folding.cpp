#include "core/view/fold/folding.h"

#include <algorithm>
#include <map>
#include <queue>
#include <ranges>
#include <set>

#include "core/view/fold/scope_runs.h"
#include "core/view/outline/repeats.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostNodesUnfolded = 30;
// Repeats that make up less than one part in this many are not worth a box.
constexpr std::size_t kSmallestShareOfRepeats = 40;

NodeGroup joined(std::span<const NodeGroup> groups) {
  NodeGroup whole{.repeats = groups.size() == 1 ? groups[0].repeats : 1};
  for (const NodeGroup& group : groups) whole.nodes.insert(whole.nodes.end(), group.nodes.begin(), group.nodes.end());
  return whole;
}

// Equal for blocks with the same ops and the same changes.
Hash signatureOf(const RankedGraph& ranked, const NodeGroup& group) {
  Hash sum = 0;
  for (const UnionNodeId node : group.nodes) {
    sum += mixHash(ranked.graph.latestNode(node).op.hash(), static_cast<Hash>(ranked.graph.node(node).status));
  }
  return sum;
}

// Where a single stretch of repeats is all there is, its blocks in at most `most` groups.
std::vector<NodeGroup> cutIntoBlocks(std::span<const NodeGroup> runs, const Repetition& stretch, std::size_t most) {
  const std::size_t parts = std::min(most, stretch.repeats);
  std::vector<NodeGroup> groups;
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = part * stretch.repeats / parts;
    const std::size_t count = (part + 1) * stretch.repeats / parts - first;
    groups.push_back(joined(runs.subspan(first * stretch.period, count * stretch.period)));
    groups.back().repeats = static_cast<int>(count);
  }
  return groups;
}

// Joins each stretch in which one run, or one sequence of runs, repeats.
std::vector<NodeGroup> joinRepeats(const RankedGraph& ranked, std::span<const NodeGroup> runs, std::size_t most) {
  std::vector<Hash> signatures;
  signatures.reserve(runs.size());
  for (const NodeGroup& run : runs) signatures.push_back(signatureOf(ranked, run));
  std::vector<NodeGroup> groups;
  std::size_t done = 0;
  for (const Repetition& stretch : findRepeats(signatures, runs.size() / kSmallestShareOfRepeats)) {
    if (stretch.end() - stretch.start == runs.size()) return cutIntoBlocks(runs, stretch, most);
    std::ranges::copy(runs.subspan(done, stretch.start - done), std::back_inserter(groups));
    groups.push_back(joined(runs.subspan(stretch.start, stretch.end() - stretch.start)));
    groups.back().repeats = static_cast<int>(stretch.repeats);
    done = stretch.end();
  }
  std::ranges::copy(runs.subspan(done), std::back_inserter(groups));
  return groups;
}

// Joins neighbours, smallest first and repeats last, until at most `most` groups are left.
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
    const bool bordersRepeats = groups[cut - 1].repeats > 1 || groups[cut].repeats > 1;
    return before[*std::next(at)] - before[*std::prev(at)] + (bordersRepeats ? before.back() : 0);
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

std::vector<NodeGroup> unfold(const RankedGraph& ranked, const NodeGroup& group, std::size_t mostGroups) {
  const std::size_t size = group.nodes.size();
  if (size <= kMostNodesUnfolded) return oneByOne(group.nodes);
  std::vector<NodeGroup> runs;
  for (Run& run : runsByScope(ranked, groupByScope(ranked, group.nodes))) runs.push_back({std::move(run)});
  if (runs.size() == 1) {
    runs = oneByOne(inFileOrder(ranked, group.nodes));
    mostGroups = std::min(mostGroups, size / kMostNodesUnfolded + 2);
  }
  std::vector<NodeGroup> groups = joinNeighbours(joinRepeats(ranked, runs, mostGroups), mostGroups);
  for (NodeGroup& part : groups)
    std::ranges::sort(part.nodes, {}, [&](UnionNodeId node) { return ranked.place[node]; });
  return groups;
}

}  // namespace opdiff
