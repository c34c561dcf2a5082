// Puts in order the points at which edges leave a box.
#pragma once

#include "core/view/view.h"

namespace opdiff {

// Sets ViewEdge::port and ViewBox::ports for one level. Numbered ports come first, then named ones, then bridges and
// control edges. Both sides count, so a port has one place in every pane.
void orderPorts(const Level& level, View& view);

}  // namespace opdiff
