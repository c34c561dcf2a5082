// Graphviz's dot, asked only to order and place the rows of a band.
#pragma once

#include <optional>

#include "render/layout/band.h"

namespace opdiff {

// Gives every vertex the larger of its two extents on both sides. Absent if Graphviz fails.
std::optional<BandPlacement> placeWithDot(const Band& band);

}  // namespace opdiff
