// Routes edges through placed vertices. An edge runs straight down within a row, in a lane that is its own, and curves
// only between rows. It therefore never crosses a box.
#pragma once

#include <span>
#include <vector>

#include "render/layout/layered_graph.h"
#include "render/layout/layout.h"

namespace opdiff {

struct RowExtent {
  double top = 0;
  double bottom = 0;
};

// Where the vertices stand: each at its x, with its top at its row's.
struct Positions {
  std::vector<double> x;
  std::vector<RowExtent> rows;
};

// The straight stretch at the start of an edge that points upwards and has a label there.
inline constexpr double kLabelRoom = 16;

Grouped<Point> routeEdges(const Plan& plan, const LayeredGraph& graph, std::span<const BoxSize> sizes,
                          const Positions& positions);

}  // namespace opdiff
