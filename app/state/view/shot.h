// Chooses a zoom and a place from which some boxes are seen whole and legibly, and few others are cut.
#pragma once

#include <vector>

#include "render/layout/point.h"

namespace opdiff {

// The least zoom at which a box's text reads well enough, and that at which it reads with ease.
inline constexpr double kLegibleZoom = 0.75;
inline constexpr double kEasyZoom = 0.85;

// What to show. Its rectangles are where the first pane has them, or would have them if it looked as the second does.
struct ShotSubject {
  // The most important first. As many are shown as fit at `leastZoom`, and of the first at least its head.
  std::vector<Rect> boxes;
  // Shown too, as far as that costs no ease of reading.
  std::vector<Rect> context;
  // What else lies near, which the pane's edge had better not cut.
  std::vector<Rect> others;
  // From where the first pane looks to where the second does.
  Point shift;
  double leastZoom = kLegibleZoom;
  double largestZoom = 1;
};

struct Shot {
  Point centre;
  double zoom = 1;
};

// `viewport` is in pixels, and `scene` is the size of the whole picture. The subject must have a box.
Shot shotOf(const ShotSubject& subject, Point scene, Point viewport);

// The largest zoom at which a shot has something of this size whole.
double zoomThatShows(Point size, Point viewport);

// The corner of `visible` that the minimap may cover.
Rect underMinimap(const Rect& visible, double zoom);

}  // namespace opdiff
