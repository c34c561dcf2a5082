#include "core/view/fold/outline.h"

#include <algorithm>
#include <ranges>

namespace opdiff {
namespace {

std::vector<UnitId> orderByRank(const UnionGraph& graph, const Chips& chips) {
  std::vector<RankedArc> arcs;
  for (const Arc& arc : graph.arcs()) {
    if (!chips.isChip(arc.from) && !chips.isChip(arc.to)) arcs.push_back({arc.from, arc.to, arc.priority, arc.control});
  }
  const std::vector<std::int32_t> rank = rankVertices(graph.size(), arcs);
  std::vector<UnitId> order;
  for (UnitId unit = 0; unit < graph.size(); ++unit) {
    if (!chips.isChip(unit)) order.push_back(unit);
  }
  std::ranges::stable_sort(order, {}, [&](UnitId unit) { return rank[unit]; });
  return order;
}

}  // namespace

Outline::Outline(const UnionGraph& unionGraph, const Chips& graphChips)
    : graph(unionGraph),
      chips(graphChips),
      order(orderByRank(graph, chips)),
      place(graph.size(), kNone),
      scope(graph.size()),
      isNotable(graph.size()) {
  for (std::uint32_t i = 0; i < order.size(); ++i) place[order[i]] = i;
  for (UnitId unit = 0; unit < graph.size(); ++unit) {
    scope[unit] = {latestOf(graph.unit(unit).nodes).side, graph.node(unit).origin.scope};
    const Unit& own = graph.unit(unit);
    if (own.status == NodeStatus::kSame && !own.hasChangesInside && !own.standsForChangedVariable) continue;
    isNotable[chips.hostOf(unit, latestOf(graph.unit(unit).nodes).side)] = true;
  }
  for (const UnitId unit : order | std::views::reverse) {
    for (const Arc& arc : graph.outputs(unit)) {
      if (scope[unit].id == kRootScope) scope[unit] = scope[arc.to];
    }
  }
  for (const UnitId unit : order) {
    for (const Arc& arc : graph.inputs(unit)) {
      if (scope[unit].id == kRootScope) scope[unit] = scope[arc.from];
    }
  }
}

}  // namespace opdiff
