// Thins out the edges of a folded picture, where nearly every fold is joined to every other.
#pragma once

#include "core/view/view.h"

namespace opdiff {

// Sets ViewEdge::isMinor on an edge between two folds that a longer path joins too, and on the control edges of a box
// that has many.
void markMinorEdges(const Level& level, View& view);

}  // namespace opdiff
