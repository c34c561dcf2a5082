// A way between two points for an edge that has no lane of its own. resources/report/detour.js does the same in a page.
#pragma once

#include <span>
#include <vector>

#include "render/layout/point.h"

namespace opdiff {

// The corners of a path of level and upright stretches, ends included, that runs along obstacles but into none.
// The obstacles are ordered by their tops and overlap neither each other nor an end. Linear in their number.
std::vector<Point> detour(Point from, Point to, std::span<const Rect> obstacles);

}  // namespace opdiff
