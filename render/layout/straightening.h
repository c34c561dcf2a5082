// Takes the needless bends out of long edges, also across the seams between bands.
#pragma once

#include <span>
#include <vector>

#include "render/layout/band.h"
#include "render/layout/layered_graph.h"

namespace opdiff {

// Moves only waypoints, each within the room between its neighbours, so the order in every row stays.
void straightenEdges(const LayeredGraph& graph, std::size_t edgeCount, std::span<const Band::Extent> extents,
                     std::vector<double>& x);

}  // namespace opdiff
