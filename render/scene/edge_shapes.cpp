#include "render/scene/edge_shapes.h"

#include <array>
#include <cmath>
#include <map>

#include "core/view/carried_shapes.h"

namespace opdiff {
namespace {

constexpr double kShapeLabelHeight = 13;
constexpr double kWidestShapeLabel = 200;
// Leaves the arrowhead in sight.
constexpr double kArrowRoom = 9;
constexpr int kPlacesPerStretch = 8;

// The rectangles that are taken, by horizontal strip.
class TakenRoom {
 public:
  void take(const Rect& rect) {
    for (int strip = stripAt(rect.y); strip <= stripAt(rect.bottom()); ++strip) strips_[strip].push_back(rect);
  }

  bool isFree(const Rect& rect) {
    for (int strip = stripAt(rect.y); strip <= stripAt(rect.bottom()); ++strip) {
      if (std::ranges::any_of(strips_[strip], [&](const Rect& any) { return any.overlaps(rect); })) return false;
    }
    return true;
  }

 private:
  static int stripAt(double y) { return static_cast<int>(y / 128); }

  std::map<int, std::vector<Rect>> strips_;
};

// As Canvas::route joins two points.
Point pointBetween(Point from, Point to, double t) {
  const Point span = to - from;
  if (span.x == 0 || span.y == 0) return from + Point{span.x * t, span.y * t};
  return from + Point{span.x * t * t * (3 - 2 * t), span.y * (1.5 * t * (1 - t) + t * t * t)};
}

// Nearest to the user first, since the producer's box already tells its type.
std::optional<Rect> placeOnRoute(std::span<const Point> route, double width, bool isUpright, const Scene& scene,
                                 TakenRoom& room) {
  for (std::size_t end = route.size(); end-- > 1;) {
    if ((route[end - 1].x == route[end].x) != isUpright) continue;
    for (int step = kPlacesPerStretch; step-- > 0;) {
      const Point at = pointBetween(route[end - 1], route[end], 1.0 * step / kPlacesPerStretch);
      if (std::abs(at.y - route.back().y) < kArrowRoom + kShapeLabelHeight / 2) continue;
      for (const double share : {0.5, 0.1, 0.9}) {
        const Rect rect{std::round(at.x - share * width), std::round(at.y - kShapeLabelHeight / 2), width,
                        kShapeLabelHeight};
        if (rect.x >= 0 && rect.right() <= scene.width && room.isFree(rect)) return rect;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void addEdgeShapes(const Scene& scene, Pane& pane) {
  const View& view = scene.view;
  TakenRoom room;
  for (const SceneBox& box : pane.boxes) {
    Rect rect = box.rect;
    if (box.appearance.shape == Shape::kFrame) rect.height = heightOf(box.appearance);
    if (isCard(box.appearance.shape) && view.boxes[box.box].ports > 0) rect.height += kPortRoom;
    room.take(rect);
  }
  const std::vector<std::string> shapes = carriedShapes(view, pane.sides);
  for (ViewEdgeId id = 0; id < view.edges.size(); ++id) {
    if (shapes[id].empty() || scene.isStub(id)) continue;
    const TextLine line{fitText(Font::kCode, shapes[id], kWidestShapeLabel, Cut::kEnd), Font::kCode};
    const double width = std::ceil(textWidth(line.font, line.text));
    // On a slant it would hide much of its edge.
    std::optional<Rect> rect = placeOnRoute(scene.routes[id], width, true, scene, room);
    if (!rect) rect = placeOnRoute(scene.routes[id], width, false, scene, room);
    if (!rect) continue;
    room.take(*rect);
    pane.boxes.push_back(
        {.rect = *rect, .box = view.edges[id].from, .appearance = {.shape = Shape::kCaption, .lines = {line}}});
  }
}

}  // namespace opdiff
