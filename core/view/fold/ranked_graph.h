// A union graph prepared for folding: its nodes that are not chips, in an order in which edges point forwards.
#pragma once

#include <cstdint>
#include <vector>

#include "core/view/chips.h"
#include "core/view/outline/outline.h"
#include "core/view/union_graph.h"

namespace opdiff {

struct RankedGraph {
  // All must outlive it.
  RankedGraph(const UnionGraph& unionGraph, const Chips& graphChips, const Outline& modelOutline);

  // False for an edge that closes a cycle or touches a chip.
  bool isForward(const UnionEdge& edge) const { return place[edge.from] < place[edge.to] && place[edge.to] != kNone; }

  const UnionGraph& graph;
  const Chips& chips;
  const Outline& outline;
  std::vector<UnionNodeId> order;
  // By node: its index in `order`, or kNone for a chip.
  std::vector<std::uint32_t> place;
  // By node: its innermost part.
  std::vector<PartId> part;
  // By innermost part: how many of `order` lie in it.
  std::vector<std::uint32_t> sizeOfPart;
  // By node: it changed, or a chip on it did, or something that it calls.
  std::vector<bool> showsChange;
};

}  // namespace opdiff
