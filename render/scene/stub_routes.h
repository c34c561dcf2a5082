// Routes for the edges that the layout leaves out. A small picture draws them all. In any other they are stubs, which
// are drawn in full only while one of their ends is selected, and so are routed on demand.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "render/scene/scene.h"

namespace opdiff {

// Whether it has room to draw every edge in full.
bool isSmallPicture(const View& view);
bool touchesChip(const View& view, const ViewEdge& edge);
// Whether it ends at an open fold's frame, in a picture that draws the edges to the boxes inside instead.
bool isReplacedByCrossings(const View& view, const ViewEdge& edge);
// Gives a route to each edge that lacks one, but for a map's that cross a frame. The panes need only have their boxes.
void drawStubsInFull(Scene& scene);

// What a stub must go round in one pane: each box with its chips, tags and ports, and a little room.
class Obstacles {
 public:
  Obstacles(const Scene& scene, const Pane& pane);

  // Ordered by their tops.
  std::span<const Rect> inLevel(std::uint32_t level) const { return byLevel_[level]; }

  // A stub's start, the point where it gets clear of its box, the one from which it enters the other, and its end.
  // `scene` and `pane` are those that it was made for.
  std::array<Point, 4> endsOf(const Scene& scene, const Pane& pane, ViewEdgeId stub) const;

 private:
  std::vector<Rect> byBox_;
  std::vector<std::vector<Rect>> byLevel_;
};

// Remembers the routes of one pane. Safe on any thread.
class StubRouter {
 public:
  // From tail to head. `pane` must show the stub.
  std::span<const Point> routeOf(const Scene& scene, const Pane& pane, ViewEdgeId stub);

 private:
  std::mutex mutex_;
  std::optional<Obstacles> obstacles_;
  std::map<ViewEdgeId, std::vector<Point>> routes_;
};

}  // namespace opdiff
