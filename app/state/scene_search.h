// Finding things in a scene, for the selection and the camera.
#pragma once

#include <optional>
#include <vector>

#include "render/scene/scene.h"

namespace opdiff {

// The boxes that draw a node, then those of its partner. A node inside a chip's chain has that chip.
std::vector<BoxId> boxesOfNode(const View& view, NodeRef node);

// In whichever pane has the box.
Rect rectOf(const Scene& scene, BoxId box);

// The top centre of the box with this key, or of the first box that came out of it.
std::optional<Point> topOf(const Scene& scene, BoxKey key);

// Where to look first: the topmost change, or else the topmost box.
Rect firstInterestOf(const Scene& scene);

}  // namespace opdiff
