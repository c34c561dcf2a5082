#include "core/view/fold/ranked_graph.h"

#include <algorithm>
#include <ranges>

namespace opdiff {
namespace {

std::vector<UnionNodeId> orderByRank(const UnionGraph& graph, const Chips& chips) {
  std::vector<RankedEdge> edges;
  for (const UnionEdge& edge : graph.edges()) {
    if (!chips.isChip(edge.from) && !chips.isChip(edge.to))
      edges.push_back({edge.from, edge.to, edge.priority, edge.control});
  }
  const std::vector<std::int32_t> rank = rankVertices(graph.size(), edges);
  std::vector<UnionNodeId> order;
  for (UnionNodeId node = 0; node < graph.size(); ++node) {
    if (!chips.isChip(node)) order.push_back(node);
  }
  std::ranges::stable_sort(order, {}, [&](UnionNodeId node) { return rank[node]; });
  return order;
}

}  // namespace

RankedGraph::RankedGraph(const UnionGraph& unionGraph, const Chips& graphChips)
    : graph(unionGraph),
      chips(graphChips),
      order(orderByRank(graph, chips)),
      place(graph.size(), kNone),
      scope(graph.size()),
      showsChange(graph.size()) {
  for (std::uint32_t i = 0; i < order.size(); ++i) place[order[i]] = i;
  for (UnionNodeId node = 0; node < graph.size(); ++node) {
    scope[node] = {latestOf(graph.node(node).pair).side, graph.latestNode(node).origin.scope};
    const UnionNode& own = graph.node(node);
    if (own.status == NodeStatus::kSame && !own.hasChangesInside && !own.standsForChangedVariable) continue;
    showsChange[chips.hostOf(node, latestOf(graph.node(node).pair).side)] = true;
  }
  for (const UnionNodeId node : order | std::views::reverse) {
    for (const UnionEdge& edge : graph.outputs(node)) {
      if (scope[node].id == kRootScope) scope[node] = scope[edge.to];
    }
  }
  for (const UnionNodeId node : order) {
    for (const UnionEdge& edge : graph.inputs(node)) {
      if (scope[node].id == kRootScope) scope[node] = scope[edge.from];
    }
  }
}

}  // namespace opdiff
