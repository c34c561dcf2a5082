// What the camera is to show of a scene: the boxes that matter most, and what must be seen with them.
#pragma once

#include <span>
#include <vector>

#include "app/state/view/shot.h"
#include "render/scene/scene.h"

namespace opdiff {

// Where to look first: the best drawn instance of the weightiest rewrite that is drawn at all, or else the box that
// hides the most changes, or else the topmost. Never what is dead, unless all is. Empty only if the scene is.
std::vector<BoxId> leadingBoxes(const Scene& scene);

// These boxes, the first of which leads, with their partners level and something to see in each pane.
ShotSubject subjectOf(const Scene& scene, std::span<const BoxId> boxes);

// From a box's place in the first pane to its place in the second, which differ if its node moved. Nothing if one of
// the panes has neither it nor its partner.
std::optional<Point> shiftOf(const Scene& scene, BoxId box);

// The first pane that has it.
std::size_t paneOf(const Scene& scene, BoxId box);

}  // namespace opdiff
