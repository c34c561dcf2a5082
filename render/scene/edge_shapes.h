// Writes on each data edge the shape of the value that it carries.
#pragma once

#include "render/scene/scene.h"

namespace opdiff {

// What a row needs below it for these labels, in points.
inline constexpr int kEdgeShapeRoom = 32;

// Adds them to the pane's boxes, each on its edge where it covers no box and no other label. An edge without such a
// place gets none. The scene's routes must be complete.
void addEdgeShapes(const Scene& scene, Pane& pane);

}  // namespace opdiff
