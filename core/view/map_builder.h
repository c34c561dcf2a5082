// Draws the outline: a box for each part, and a frame for each that is open.
#pragma once

#include "core/view/view.h"

namespace opdiff {

// Fills an empty view, which has its outline. An open part without children gets a level for each graph that it has
// nodes in; those are left for the caller to build.
void addMapLevels(const ViewOptions& options, View& view);

// Once those are built: the edges between their nodes and other parts.
void addEdgesOutOfParts(View& view);

}  // namespace opdiff
