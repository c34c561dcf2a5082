#include "core/view/fold/ranked_graph.h"

#include <algorithm>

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

RankedGraph::RankedGraph(const UnionGraph& unionGraph, const Chips& graphChips, const Outline& modelOutline)
    : graph(unionGraph),
      chips(graphChips),
      outline(modelOutline),
      order(orderByRank(graph, chips)),
      place(graph.size(), kNone),
      part(graph.size()),
      sizeOfPart(outline.parts().size()),
      showsChange(graph.size()) {
  for (std::uint32_t i = 0; i < order.size(); ++i) place[order[i]] = i;
  for (UnionNodeId node = 0; node < graph.size(); ++node) {
    part[node] = outline.partOf(latestOf(graph.node(node).pair));
    sizeOfPart[part[node]] += chips.isChip(node) ? 0 : 1;
    const UnionNode& own = graph.node(node);
    if (own.status == NodeStatus::kSame && !own.hasChangesInside && !own.standsForChangedVariable) continue;
    showsChange[chips.hostOf(node, latestOf(graph.node(node).pair).side)] = true;
  }
}

}  // namespace opdiff
