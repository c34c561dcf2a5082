// Counts where drawn edges cross. It sees only lines, so it treats every layout alike.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "render/layout/point.h"

namespace opdiff {

using Polyline = std::vector<Point>;

// Continues `line` from its last point along a cubic Bézier curve, given its two control points and its end.
void appendCurve(Polyline& line, const std::array<Point, 3>& curve);

// A scene's route, with its curves flattened.
Polyline flattenedRoute(std::span<const Point> route);

// The points at which two different lines cross.
std::int64_t countCrossings(std::span<const Polyline> lines);

}  // namespace opdiff
