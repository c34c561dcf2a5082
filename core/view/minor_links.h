// Thins out the links of a folded picture, where nearly every fold is joined to every other.
#pragma once

#include "core/view/view.h"

namespace opdiff {

// Sets Link::isMinor on a link between two folds that a longer path joins too, and on the control links of a box
// that has many.
void markMinorLinks(const Level& level, View& view);

}  // namespace opdiff
