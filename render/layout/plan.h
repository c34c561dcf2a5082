// The first step of a layout, which needs no sizes: each box's row, and which edges are too costly to draw in full.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/ranking.h"

namespace opdiff {

// The panes that something is drawn in, one bit each. Things of different panes may share a place.
using PaneMask = std::uint8_t;

struct PlanEdge {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  PaneMask panes = 1;
  EdgePriority priority = EdgePriority::kHigh;
  bool isControl = false;
  // Needs room for a label at its start.
  bool hasLabel = false;
  // Gets no route; a tag at each end stands for it.
  bool isStub = false;
  // Is drawn in full even at a hub.
  bool isFavoured = false;
  // From 1: the edges of one box should lead from left to right in this order. 0 for any order.
  std::uint32_t port = 0;
  // Where it must leave the bottom of its box, and enter the top of the other, from the middle. Set once they have
  // sizes.
  std::optional<int> tailOffset;
  std::optional<int> headOffset;
};

struct Plan {
  std::vector<PaneMask> boxes;
  std::vector<PlanEdge> edges;
  // By box.
  std::vector<std::int32_t> ranks;
};

// With more, a box is a hub. Each of its ports allows it one more output.
inline constexpr std::uint32_t kMostEdgesEachWay = 16;

// Ranks the boxes, and makes stubs of self-loops, of very long edges and of all but the shortest edges of a hub.
// Control edges never crowd out data edges. In a picture that is wider than high, unused boxes sink to emptier rows.
Plan makePlan(std::vector<PaneMask> boxes, std::vector<PlanEdge> edges);

}  // namespace opdiff
