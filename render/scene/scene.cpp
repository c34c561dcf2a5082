#include "render/scene/scene.h"

#include <cmath>

#include "render/scene/stub_routes.h"

namespace opdiff {
namespace {

double distanceToLine(Point point, Point from, Point to) {
  const Point along = to - from;
  const Point offset = point - from;
  const double length = along.x * along.x + along.y * along.y;
  const double share = length > 0 ? std::clamp((offset.x * along.x + offset.y * along.y) / length, 0.0, 1.0) : 0;
  return std::hypot(offset.x - share * along.x, offset.y - share * along.y);
}

// To the curve that Canvas::route draws between two points.
double distanceToCurve(Point point, Point from, Point to) {
  constexpr int kPieces = 12;
  const Point span = to - from;
  double least = std::hypot(point.x - from.x, point.y - from.y);
  Point last = from;
  for (int piece = 1; piece <= kPieces; ++piece) {
    const double t = 1.0 * piece / kPieces;
    const Point next = from + Point{span.x * t * t * (3 - 2 * t), span.y * (1.5 * t * (1 - t) + t * t * t)};
    least = std::min(least, distanceToLine(point, std::exchange(last, next), next));
  }
  return least;
}

}  // namespace

StripIndex::StripIndex(std::vector<Rect> rects, double height)
    : rects_(std::move(rects)), lastStrip_(std::floor(height / kStripHeight)) {
  std::vector<Grouped<std::uint32_t>::Keyed> keyed;
  for (std::uint32_t index = 0; index < rects_.size(); ++index) {
    if (rects_[index].height == 0) continue;
    for (std::size_t strip = stripOf(rects_[index].y); strip <= stripOf(rects_[index].bottom()); ++strip) {
      keyed.emplace_back(strip, index);
    }
  }
  strips_ = Grouped<std::uint32_t>(stripOf(height) + 1, keyed);
}

const SceneBox* Pane::boxAt(Point point) const {
  const SceneBox* found = nullptr;
  boxIndex.forEachIn({point.x, point.y, 0, 0}, [&](std::uint32_t index) {
    if (found == nullptr || found < &boxes[index]) found = &boxes[index];
  });
  return found;
}

Arrangement Scene::arrangement(Point room, Point shown) const {
  // Side by side is the more familiar, so stacking has to gain something.
  constexpr double kLeastGain = 1.1;
  if (panes.size() == 1) return Arrangement::kOverlay;
  if (askedArrangement == Arrangement::kSideBySide || askedArrangement == Arrangement::kStacked)
    return askedArrangement;
  const auto zoomIn = [&](int columns, int rows) {
    return std::min({room.x / (columns * shown.x), room.y / (rows * shown.y), 1.0});
  };
  return zoomIn(1, 2) > kLeastGain * zoomIn(2, 1) ? Arrangement::kStacked : Arrangement::kSideBySide;
}

ViewEdgeId Scene::edgeAt(const Pane& pane, Point point, double reach) const {
  ViewEdgeId nearest = kNone;
  pane.edgeIndex.forEachIn(Rect{point.x, point.y}.grownBy(reach), [&](std::uint32_t index) {
    const std::span<const Point> route = routes[pane.edges[index].id];
    for (std::size_t i = 1; i < route.size(); ++i) {
      if (const double distance = distanceToCurve(point, route[i - 1], route[i]); distance < reach) {
        reach = distance;
        nearest = pane.edges[index].id;
      }
    }
  });
  return nearest;
}

std::span<const Point> Scene::routeInFull(const Pane& pane, ViewEdgeId edge) const {
  return isStub(edge) ? pane.stubRouter->routeOf(*this, pane, edge) : routes[edge];
}

std::vector<BoxId> Scene::farEndsOf(const Pane& pane, const SceneBox& tag) const {
  const bool isInput = tag.appearance.shape == Shape::kInputTag;
  std::vector<BoxId> ends;
  for (const ViewEdgeId id : edgesOfBox[tag.box]) {
    const ViewEdge& edge = view.edges[id];
    if (isStub(id) && pane.indexOfEdge[id] != kNone && (isInput ? edge.to : edge.from) == tag.box) {
      ends.push_back(isInput ? edge.from : edge.to);
    }
  }
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  return ends;
}

}  // namespace opdiff
