// A union graph prepared for folding: its units that are not chips, in an order in which arcs point forwards.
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

struct Outline {
  // Both must outlive it.
  Outline(const UnionGraph& unionGraph, const Chips& graphChips);

  // False for an arc that closes a cycle or touches a chip.
  bool isForward(const Arc& arc) const { return place[arc.from] < place[arc.to] && place[arc.to] != kNone; }

  const UnionGraph& graph;
  const Chips& chips;
  std::vector<UnitId> order;
  // By unit: its index in `order`, or kNone for a chip.
  std::vector<std::uint32_t> place;
  // By unit: its name scope. One that has none borrows a neighbour's.
  std::vector<ScopeRef> scope;
  // By unit: it changed, or a chip on it did, or something that it calls.
  std::vector<bool> isNotable;
};

}  // namespace opdiff
