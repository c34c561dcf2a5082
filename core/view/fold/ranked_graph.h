// A union graph prepared for folding: its nodes that are not chips, in an order in which edges point forwards.
#pragma once

#include <cstdint>
#include <vector>

#include "core/view/chips.h"
#include "core/view/union_graph.h"

namespace opdiff {

struct ScopeRef {
  Side side = kBefore;
  ScopeId id = kRootScope;
};

struct RankedGraph {
  // Both must outlive it.
  RankedGraph(const UnionGraph& unionGraph, const Chips& graphChips);

  // False for an edge that closes a cycle or touches a chip.
  bool isForward(const UnionEdge& edge) const { return place[edge.from] < place[edge.to] && place[edge.to] != kNone; }

  const UnionGraph& graph;
  const Chips& chips;
  std::vector<UnionNodeId> order;
  // By node: its index in `order`, or kNone for a chip.
  std::vector<std::uint32_t> place;
  // By node: its name scope. One that has none borrows a neighbour's.
  std::vector<ScopeRef> scope;
  // By node: it changed, or a chip on it did, or something that it calls.
  std::vector<bool> showsChange;
};

}  // namespace opdiff
