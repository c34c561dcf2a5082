#include "core/view/main_flow.h"

#include <map>

#include "core/diff/plumbing.h"

namespace opdiff {
namespace {

using BoxPair = std::pair<BoxId, BoxId>;

// A weight or a constant that two parts share is no flow from one to the other.
bool isShared(const Module& module, NodeId node) {
  constexpr int kLongestSupply = 4;
  for (int step = 0; step < kLongestSupply && onlySupplies(module.node(node)); ++step) {
    if (module.dataInputs(node).empty()) return true;
    node = module.dataInputs(node).front().producer;
  }
  return false;
}

// The first edge from each box to each later one of its level.
std::map<BoxPair, EdgeId> flowsOn(Side side, std::span<const BoxId> boxOfPart, const View& view) {
  const Module& module = view.viewed.module(side);
  const Outline& outline = *view.viewed.outline;
  std::map<BoxPair, EdgeId> flows;
  for (const Edge& edge : module.edges()) {
    const PartId source = outline.partOf({side, edge.producer});
    const BoxId from = boxOfPart[source];
    const BoxId to = boxOfPart[outline.partOf({side, edge.consumer})];
    const PartKind kind = outline.part(source).kind;
    if (from == to || edge.isControl() || (kind != PartKind::kInputs && isShared(module, edge.producer))) continue;
    const BoxPair ends = view.siblingsAround(from, to);
    const auto takesPart = [&](BoxId box) {
      const PartKind own = outline.part(view.folds[view.boxes[box].fold].part).kind;
      return includes(view.boxes[box].sides, side) && (own == PartKind::kInputs || !standsApart(own));
    };
    if (ends.first < ends.second && takesPart(ends.first) && takesPart(ends.second))
      flows.try_emplace(ends, module.idOf(edge));
  }
  return flows;
}

std::map<BoxPair, EdgeId> thinned(const std::map<BoxPair, EdgeId>& flows) {
  std::map<BoxId, BoxId> nearestSources;
  for (const auto& [ends, edge] : flows) nearestSources[ends.second] = ends.first;
  std::map<BoxPair, EdgeId> kept;
  for (const auto& [to, from] : nearestSources) kept[{from, to}] = flows.at({from, to});
  for (const auto& [ends, edge] : flows) {
    const auto next = kept.lower_bound({ends.first, 0});
    if (next == kept.end() || next->first.first != ends.first) kept[ends] = edge;
  }
  return kept;
}

}  // namespace

void addMainFlow(std::span<const BoxId> boxOfPart, View& view) {
  std::map<BoxPair, Sided<EdgeId>> edges;
  for (const Side side : kSides) {
    if (!view.viewed.modules[side]) continue;
    for (const auto& [ends, edge] : thinned(flowsOn(side, boxOfPart, view)))
      edges.try_emplace(ends, Sided<EdgeId>{kNone, kNone}).first->second[side] = edge;
  }
  for (Level& level : view.levels) {
    if (!level.holdsParts) continue;
    level.firstEdge = static_cast<ViewEdgeId>(view.edges.size());
    for (auto at = edges.lower_bound({level.firstBox, 0}); at != edges.end() && at->first.first < level.endBox; ++at)
      view.edges.push_back({.from = at->first.first, .to = at->first.second, .pair = at->second});
    level.endEdge = static_cast<ViewEdgeId>(view.edges.size());
  }
}

}  // namespace opdiff
