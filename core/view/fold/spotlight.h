// Chooses the units of a large graph that are drawn as themselves, while the rest are folded.
// Each function returns a flag for each unit, never set for a chip.
#pragma once

#include <vector>

#include "core/view/fold/outline.h"

namespace opdiff {

// The changes and their neighbours, in about `room` boxes. Where they are too many, the first instance of each of the
// commonest rewrites stands for the rest.
std::vector<bool> spotlightChanges(const Outline& outline, int room);

// The units within `radius` arcs of any of `centres`.
std::vector<bool> spotlightAround(const Outline& outline, const std::vector<UnitId>& centres, int radius, Reach reach);

// Both ends, and the units on any path from one to the other.
std::vector<bool> spotlightPaths(const Outline& outline, const std::vector<UnitId>& oneEnd,
                                 const std::vector<UnitId>& otherEnd);

}  // namespace opdiff
