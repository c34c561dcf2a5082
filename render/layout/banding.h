// Finds each vertex's x: cuts every component into bands, has dot place them from the top down, and joins them up.
// Dot's time grows much faster than its input, so only bands keep the whole linear.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "render/layout/layered_graph.h"
#include "render/layout/layout.h"

namespace opdiff {

// By vertex. Each component has an origin of its own. Fails only as layOut does.
absl::StatusOr<std::vector<double>> placeInBands(const LayeredGraph& graph, std::span<const Band::Extent> extents,
                                                 LayoutJob& job);

}  // namespace opdiff
