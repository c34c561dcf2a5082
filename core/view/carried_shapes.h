// The shapes of the values that a picture's edges carry.
#pragma once

#include <string>
#include <vector>

#include "core/view/view.h"

namespace opdiff {

// By edge, in a pane that shows these sides: "f32[8,16]", or "f32[8,16] +2" where it stands for several values, of
// which that is the largest. Empty for a control edge, for one that the pane lacks, and where the file gives no shape.
std::vector<std::string> carriedShapes(const View& view, SideMask sides);

}  // namespace opdiff
