// Draws part of a pane. Every output goes through here, so they all look alike.
#pragma once

#include <optional>
#include <vector>

#include "render/scene/canvas.h"
#include "render/scene/scene.h"

namespace opdiff {

// The least zoom for each level of detail. Below the first, far_titles.h has the words.
inline constexpr double kZoomForAllText = 0.6;
inline constexpr double kZoomForShapes = 0.3;

struct DrawOptions {
  Theme theme;
  bool showsPorts = true;
  // Pixels per point on a screen, where what is too small to read is left out. Absent: everything is drawn.
  std::optional<double> zoom;
  // These get a ring. Their edges, stubs too, are drawn in full and on top.
  std::vector<BoxId> selected;
  // Its edges are drawn on top, with the numbers of their ports and slots.
  BoxId hovered = kNone;
  // Drawn like a hovered box's edges.
  ViewEdgeId selectedEdge = kNone;
  // These get a dashed ring.
  std::vector<BoxId> marked;
  // These get a ring and no more.
  std::vector<BoxId> ringed;
};

// Draws what overlaps `area`, in time that grows with what is in it.
void drawPane(const Scene& scene, const Pane& pane, const Rect& area, const DrawOptions& options, Canvas& canvas);

// Fades the boxes that the edge of `area` cuts, so that the eye goes to those that are whole. Frames stay as they are.
void fadeCutBoxes(const Pane& pane, const Rect& area, const DrawOptions& options, Canvas& canvas);

// One edge of the pane that is no stub, as drawPane draws it.
void drawEdge(const Scene& scene, const Pane& pane, const SceneEdge& edge, const DrawOptions& options, Canvas& canvas);

}  // namespace opdiff
