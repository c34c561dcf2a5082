#include "render/scene/stub_routes.h"

#include "core/view/union_graph.h"
#include "render/layout/detour.h"

namespace opdiff {
namespace {

// Under half of the least room that the layout leaves between boxes, so that obstacles keep apart.
constexpr Point kClearance{7, 12};
// From a box's right edge to where stubs meet it, which is clear of the drawn edges.
constexpr double kStubInset = 10;
constexpr std::ptrdiff_t kMostBoxesOfSmallPicture = 60;
constexpr std::size_t kMostEdgesOfSmallPicture = 100;

BoxId hostOf(const View& view, BoxId box) { return view.boxes[box].host == kNone ? box : view.boxes[box].host; }

double stubX(const Rect& box) { return box.right() - std::min(kStubInset, box.width / 2); }

// A chip's stubs go on from its tags, which follow it, or from itself if it has none.
Point farSideOfTag(const Pane& pane, BoxId chip, Shape shape) {
  const SceneBox* end = pane.find(chip);
  for (const SceneBox& box : std::span(pane.boxes).subspan(pane.indexOfBox[chip])) {
    if (box.box != chip) break;
    if (box.appearance.shape == shape) end = &box;
  }
  return {end->rect.right(), end->rect.centre().y};
}

// Boxes of different panes may share a place, and a detour needs its obstacles apart.
std::vector<Rect> mergedWhereOverlapping(std::span<const Rect> rects) {
  std::vector<Rect> apart;
  for (Rect rect : rects) {
    const auto findOverlap = [&] {
      return std::ranges::find_if(apart, [&](const Rect& any) { return any.grownBy(-0.5).overlaps(rect); });
    };
    for (auto other = findOverlap(); other != apart.end(); other = findOverlap()) {
      rect = rect.unitedWith(*other);
      apart.erase(other);
    }
    apart.push_back(rect);
  }
  std::ranges::stable_sort(apart, {}, &Rect::y);
  return apart;
}

// The boxes of all the panes that show these sides.
Pane panesInOne(const Scene& scene, SideMask sides) {
  Pane all{.sides = sides, .indexOfBox = std::vector(scene.view.boxes.size(), kNone)};
  for (const Pane& pane : scene.panes) {
    if ((pane.sides & sides) != 0) std::ranges::copy(pane.boxes, std::back_inserter(all.boxes));
  }
  for (auto index = static_cast<std::uint32_t>(all.boxes.size()); index-- > 0;)
    all.indexOfBox[all.boxes[index].box] = index;
  return all;
}

std::vector<Point> routeAround(const Scene& scene, ViewEdgeId stub) {
  const ViewEdge& edge = scene.view.edges[stub];
  const Pane pane = panesInOne(scene, sidesOf(edge.pair));
  const Obstacles obstacles(scene, pane);
  const auto [start, exit, entry, end] = obstacles.endsOf(scene, pane, stub);
  std::vector<Point> route =
      detour(exit, entry, mergedWhereOverlapping(obstacles.inLevel(scene.view.boxes[edge.from].level)));
  route.insert(route.begin(), start);
  route.push_back(end);
  return route;
}

// What lies between the rim of `outer` and a box inside it: the boxes, and the titles of the frames that are entered.
std::vector<Rect> obstaclesInside(const View& view, const Pane& pane, const Obstacles& obstacles, BoxId outer,
                                  BoxId inner) {
  constexpr Rect kTitle{4, 5, 0, 16};
  std::vector<Rect> rects;
  for (BoxId box = inner; box != outer; box = view.levels[view.boxes[box].level].parent) {
    const auto isEntered = [&](const Rect& rect) { return box != inner && rect.contains(pane.find(box)->rect); };
    std::ranges::remove_copy_if(obstacles.inLevel(view.boxes[box].level), std::back_inserter(rects), isEntered);
    const SceneBox& frame = *pane.find(view.levels[view.boxes[box].level].parent);
    const double width = std::min<double>(widthOf(frame.appearance), frame.rect.width) - 2 * kTitle.x;
    rects.push_back({frame.rect.x + kTitle.x, frame.rect.y + kTitle.y, width, kTitle.height});
  }
  return mergedWhereOverlapping(rects);
}

// The edge between the frames round its ends, which was laid out in its place.
ViewEdgeId rimEdgeOf(const View& view, const ViewEdge& edge) {
  const std::pair<BoxId, BoxId> ends = view.siblingsAround(edge.from, edge.to);
  const auto portOf = [&](const ViewEdge& any) {
    const Side side = latestSide(sidesOf(any.pair));
    return portKeyOf(view.viewed.module(side).edge(any.pair[side]));
  };
  const auto rank = [&](const ViewEdge& any) {
    return std::tuple(std::pair(any.from, any.to) == ends, any.control == edge.control,
                      (sidesOf(edge.pair) & ~sidesOf(any.pair)) == 0, portOf(any) == portOf(edge));
  };
  return static_cast<ViewEdgeId>(std::ranges::max_element(view.edges, {}, rank) - view.edges.begin());
}

// Out of the frames round its start, along the edge between the frames, and on to its end.
std::vector<Point> routeAcrossFrames(const Scene& scene, ViewEdgeId stub, std::span<const std::vector<Point>> routes) {
  const View& view = scene.view;
  const ViewEdge& edge = view.edges[stub];
  const ViewEdgeId rim = rimEdgeOf(view, edge);
  const Pane pane = panesInOne(scene, sidesOf(edge.pair));
  const Obstacles obstacles(scene, pane);
  const auto [start, exit, entry, end] = obstacles.endsOf(scene, pane, stub);
  std::vector<Point> route;
  const auto append = [&](std::span<const Point> points) { std::ranges::copy(points, std::back_inserter(route)); };
  if (const BoxId outer = view.edges[rim].from; outer != edge.from) {
    route.push_back(start);
    append(detour(exit, routes[rim].front(), obstaclesInside(view, pane, obstacles, outer, edge.from)));
  }
  append(routes[rim]);
  if (const BoxId outer = view.edges[rim].to; outer != edge.to) {
    append(detour(routes[rim].back(), entry, obstaclesInside(view, pane, obstacles, outer, edge.to)));
    route.push_back(end);
  }
  route.erase(std::unique(route.begin(), route.end()), route.end());
  return route;
}

}  // namespace

bool isSmallPicture(const View& view) {
  if (view.edges.size() > kMostEdgesOfSmallPicture) return false;
  const auto isSolid = [](const ViewBox& box) { return box.kind != BoxKind::kChip; };
  return std::ranges::count_if(view.boxes, isSolid) <= kMostBoxesOfSmallPicture;
}

bool touchesChip(const View& view, const ViewEdge& edge) {
  return view.boxes[edge.from].host != kNone || view.boxes[edge.to].host != kNone;
}

bool isReplacedByCrossings(const View& view, const ViewEdge& edge) {
  const auto isOpenFold = [&](BoxId box) { return view.boxes[box].kind == BoxKind::kFold && view.boxes[box].isOpen; };
  return (isOpenFold(edge.from) || isOpenFold(edge.to)) && !view.isMap && isSmallPicture(view);
}

void drawStubsInFull(Scene& scene) {
  const View& view = scene.view;
  // Those that cross a frame come last, and build on the routes of the others.
  std::vector<std::vector<Point>> routes(view.edges.size());
  for (const bool crossesFrame : {false, true}) {
    for (ViewEdgeId id = 0; id < view.edges.size(); ++id) {
      if (view.edges[id].crossesFrame != crossesFrame || (crossesFrame && view.isMap)) continue;
      routes[id].assign(scene.routes[id].begin(), scene.routes[id].end());
      if (routes[id].empty()) routes[id] = crossesFrame ? routeAcrossFrames(scene, id, routes) : routeAround(scene, id);
    }
  }
  std::vector<Grouped<Point>::Keyed> points;
  for (ViewEdgeId id = 0; id < routes.size(); ++id) {
    for (const Point point : routes[id]) points.emplace_back(id, point);
  }
  scene.routes = Grouped<Point>(view.edges.size(), points);
}

Obstacles::Obstacles(const Scene& scene, const Pane& pane)
    : byBox_(scene.view.boxes.size()), byLevel_(scene.view.levels.size()) {
  for (const SceneBox& box : pane.boxes) {
    if (box.appearance.shape == Shape::kCaption) continue;
    Rect rect = box.rect;
    if (&box == pane.find(box.box) && scene.view.boxes[box.box].ports > 0) rect.height += kPortRoom;
    Rect& hull = byBox_[hostOf(scene.view, box.box)];
    hull = hull.height == 0 ? rect : hull.unitedWith(rect);
  }
  for (BoxId id = 0; id < byBox_.size(); ++id) {
    Rect& hull = byBox_[id];
    if (hull.height == 0) continue;
    hull = {hull.x - kClearance.x, hull.y - kClearance.y, hull.width + 2 * kClearance.x,
            hull.height + 2 * kClearance.y};
    byLevel_[scene.view.boxes[id].level].push_back(hull);
  }
  for (std::vector<Rect>& rects : byLevel_) std::ranges::stable_sort(rects, {}, &Rect::y);
}

std::array<Point, 4> Obstacles::endsOf(const Scene& scene, const Pane& pane, ViewEdgeId stub) const {
  const View& view = scene.view;
  const ViewEdge& edge = view.edges[stub];
  const Rect& from = pane.find(edge.from)->rect;
  const Rect& to = pane.find(edge.to)->rect;
  const Rect& aroundFrom = byBox_[hostOf(view, edge.from)];
  const Rect& aroundTo = byBox_[hostOf(view, edge.to)];
  const double x =
      view.boxes[edge.from].ports > 0 && !edge.crossesFrame ? from.x + scene.portOffsets[stub] : stubX(from);
  std::array<Point, 4> ends{{{x, from.bottom()}, {x, aroundFrom.bottom()}, {stubX(to), aroundTo.y}, {stubX(to), to.y}}};
  if (view.boxes[edge.from].kind == BoxKind::kChip) {
    ends[0] = farSideOfTag(pane, edge.from, Shape::kOutputTag);
    ends[1] = {aroundFrom.right(), ends[0].y};
  }
  if (view.boxes[edge.to].kind == BoxKind::kChip) {
    ends[3] = farSideOfTag(pane, edge.to, Shape::kInputTag);
    ends[2] = {aroundTo.right(), ends[3].y};
  }
  return ends;
}

std::span<const Point> StubRouter::routeOf(const Scene& scene, const Pane& pane, ViewEdgeId stub) {
  const std::scoped_lock lock(mutex_);
  std::vector<Point>& route = routes_[stub];
  if (!route.empty()) return route;
  if (!obstacles_) obstacles_.emplace(scene, pane);
  const auto [start, exit, entry, end] = obstacles_->endsOf(scene, pane, stub);
  route = detour(exit, entry, obstacles_->inLevel(scene.view.levelOf(scene.view.edges[stub])));
  route.insert(route.begin(), start);
  route.push_back(end);
  return route;
}

}  // namespace opdiff
