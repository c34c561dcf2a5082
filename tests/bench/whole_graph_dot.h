// Has one call of the `dot` program lay out what opdiff laid out in bands: the same boxes, and the edges that are drawn
// in full. A box's size includes its chips and tags.
#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "render/scene/scene.h"
#include "tests/bench/crossings.h"

namespace opdiff {

// The line of each edge that has a route in `scene`, which must be of a single graph with no callee open.
absl::StatusOr<std::vector<Polyline>> linesByWholeGraphDot(const Scene& scene);

}  // namespace opdiff
