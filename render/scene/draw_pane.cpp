#include "render/scene/draw_pane.h"

#include <array>
#include <cmath>

#include "core/view/label.h"
#include "render/scene/draw_box.h"

namespace opdiff {
namespace {

constexpr double kZoomForEdges = 0.03;
constexpr std::size_t kMostOutlinedEdges = 4000;
constexpr std::size_t kMostStubsInFull = 200;
// From afar, a change is at least this many pixels a side.
constexpr double kSmallestMark = 4;
constexpr int kLeastHeatFromAfar = 15;
constexpr std::size_t kMostTintedFromAfar = 4000;
constexpr double kArrowLength = 8;
// Covers what a box draws beyond its rectangle, and an edge's badges.
constexpr double kOverhang = 60;

class PanePainter {
 public:
  PanePainter(const Scene& scene, const Pane& pane, const Rect& area, const DrawOptions& options, Canvas& canvas)
      : scene_(scene),
        pane_(pane),
        area_(area.grownBy(kOverhang)),
        options_(options),
        theme_(options.theme),
        canvas_(canvas) {}

  void paint() {
    if (options_.zoom.value_or(1) >= kZoomForShapes) {
      paintInFull();
    } else {
      paintFromAfar(*options_.zoom);
    }
    for (const BoxId box : options_.selected) highlightEdges(box, false);
    highlightEdges(options_.hovered, true);
    if (options_.selectedEdge != kNone) highlightEdge(options_.selectedEdge, true);
    if (scene_.view.edgeShapes && options_.zoom.value_or(1) >= kZoomForAllText) repaintCaptions();
    for (const BoxId box : options_.marked) ring(box, 7, true);
    for (const BoxId box : options_.ringed) ring(box, 3, false);
    for (const BoxId box : options_.selected) ring(box, 3, false);
  }

  void paintUsualEdge(const SceneEdge& edge) {
    paintEdge(edge, scene_.routes[edge.id], theme_[edge.colorRole].strong, isChange(edge.colorRole) ? 1.6F : 1.0F);
  }

  void paintUsualBadges(const SceneEdge& edge) {
    if (options_.showsPorts) paintBadges(edge, scene_.routes[edge.id], theme_[edge.colorRole].strong, false);
  }

 private:
  std::vector<std::uint32_t> visible(const StripIndex& index) const {
    std::vector<std::uint32_t> found;
    index.forEachIn(area_, [&](std::uint32_t i) { found.push_back(i); });
    std::ranges::sort(found);
    return found;
  }

  void paintInFull() {
    const std::vector<std::uint32_t> boxes = visible(pane_.boxIndex);
    std::vector<std::uint32_t> edges = visible(pane_.edgeIndex);
    std::ranges::stable_partition(edges, [&](std::uint32_t i) { return !isChange(pane_.edges[i].colorRole); });
    const bool showsAllText = options_.zoom.value_or(1) >= kZoomForAllText;
    const auto paintBoxes = [&](bool frames) {
      for (const std::uint32_t i : boxes) {
        if ((pane_.boxes[i].appearance.shape == Shape::kFrame) == frames) paintBox(pane_.boxes[i], showsAllText);
      }
    };
    paintBoxes(true);
    for (const std::uint32_t i : edges) paintUsualEdge(pane_.edges[i]);
    paintBoxes(false);
    if (!showsAllText) return;
    for (const std::uint32_t i : edges) paintUsualBadges(pane_.edges[i]);
  }

  // An edge runs under its label, also when it is highlighted.
  void repaintCaptions() {
    if (options_.selected.empty() && options_.hovered == kNone && options_.selectedEdge == kNone) return;
    for (const std::uint32_t i : visible(pane_.boxIndex)) {
      if (pane_.boxes[i].appearance.shape == Shape::kCaption) paintBox(pane_.boxes[i], true);
    }
  }

  void paintBox(const SceneBox& box, bool showsAllText) {
    if (box.appearance.shape == Shape::kPortLabel && !options_.showsPorts) return;
    // A group's title gives the whole name where the box shows a part of it, or none.
    const ViewBox& own = scene_.view.boxes[box.box];
    const bool isNamed = !options_.zoom && pane_.find(box.box) == &box && own.kind != BoxKind::kFold;
    const std::string name = isNamed ? shortNameOf(scene_.view, own, latestSide(own.sides & pane_.sides)) : "";
    const bool needsTitle =
        isNamed && std::ranges::find(box.appearance.lines, name, &TextLine::text) == box.appearance.lines.end();
    if (needsTitle) canvas_.beginGroup(name);
    drawBox(box, showsAllText, theme_, canvas_);
    if (needsTitle) canvas_.endGroup();
  }

  // +1 for a route that starts downwards, -1 for one that closes a cycle upwards.
  static double directionOf(std::span<const Point> route) { return route[1].y > route[0].y ? 1 : -1; }

  void paintEdge(const SceneEdge& edge, std::span<const Point> route, Color color, float width) {
    const Point tip = route.back();
    // Only a stub to a chip arrives from the side.
    const Point last = tip - route[route.size() - 2];
    const Point heading = last.y == 0 ? Point{std::copysign(1.0, last.x), 0} : Point{0, std::copysign(1.0, last.y)};
    const Point base = tip - Point{heading.x * kArrowLength, heading.y * kArrowLength};
    points_.assign(route.begin(), route.end());
    points_.back() = base;
    if (points_.back() == points_[points_.size() - 2]) points_.pop_back();
    canvas_.route(points_, {kNoColor, color, width, scene_.view.edges[edge.id].control});
    const double half = 2.8 + width / 2;
    const Point across{std::abs(heading.y) * half, std::abs(heading.x) * half};
    canvas_.polygon(std::array{tip, base - across, base + across}, color);
  }

  // Operands that traded places keep their edges, so the slot's number is all that shows it.
  void paintBadges(const SceneEdge& edge, std::span<const Point> route, Color color, bool showsAll) {
    const ViewEdge& viewEdge = scene_.view.edges[edge.id];
    const Side side = latestSide(sidesOf(viewEdge.pair) & pane_.sides);
    const double direction = directionOf(route);
    const std::string port = showsAll ? portLabelOf(scene_.view, viewEdge, side, true) : edge.port;
    // A chip's tag says it instead.
    if (!port.empty() && scene_.view.boxes[viewEdge.from].kind != BoxKind::kChip)
      drawBadge(port, route.front() + Point{0, direction * kBadgeOffset}, color, theme_, canvas_);

    const auto slotOn = [&](Side any) { return scene_.view.viewed.module(any).edge(viewEdge.pair[any]).slot; };
    const bool hasMoved =
        isChange(edge.colorRole) && sidesOf(viewEdge.pair) == kBothSides && slotOn(kBefore) != slotOn(kAfter);
    if (viewEdge.control || scene_.view.boxes[viewEdge.to].kind == BoxKind::kFold || !(showsAll || hasMoved)) return;
    const std::string slot = std::to_string(slotOn(side));
    canvas_.text(route.back() + Point{5.5, direction > 0 ? -2.0 : 10.0}, slot, Font::kBadge, color);
  }

  // Plain rectangles and hairlines, at most one box to a pixel, and the changes last and never too small to see.
  void paintFromAfar(double zoom) {
    if (zoom >= kZoomForEdges) paintHairlines();
    const double cell = 2 / zoom;
    const auto columns = static_cast<std::size_t>(area_.width / cell) + 1;
    const auto rows = static_cast<std::size_t>(area_.height / cell) + 1;
    std::vector<ColorRole> covered(columns * rows, ColorRole::kSame);
    std::vector<const SceneBox*> changes;
    std::vector<const SceneBox*> tinted;
    pane_.boxIndex.forEachIn(area_, [&](std::uint32_t i) {
      const SceneBox& box = pane_.boxes[i];
      const Speck& speck = pane_.specks[i];
      const auto column = static_cast<std::size_t>(std::max(0.0, speck.x - area_.x) / cell);
      const auto row = static_cast<std::size_t>(std::max(0.0, speck.y - area_.y) / cell);
      ColorRole& cover = covered[std::min(row, rows - 1) * columns + std::min(column, columns - 1)];
      const ColorRole colorRole = std::max(speck.colorRole, ColorRole::kQuiet);
      const Shape shape = speck.shape;
      if (shape == Shape::kFrame) canvas_.box(box.rect, 0, {kNoColor, theme_[colorRole].outline, 0});
      if (shape != Shape::kFrame && speck.heat >= kLeastHeatFromAfar) tinted.push_back(&box);
      if (shape == Shape::kFrame || shape == Shape::kCaption || shape == Shape::kPortLabel || cover >= colorRole)
        return;
      cover = colorRole;
      if (isChange(colorRole)) {
        changes.push_back(&box);
      } else {
        paintMark(box.rect, 1 / zoom, {colorFromAfar(box.appearance, theme_.rule, theme_), kNoColor, 0});
      }
    });
    for (const SceneBox* box : changes) {
      const Shade& shade = theme_[box->appearance.colorRole];
      const bool isTiny = box->rect.height * zoom < kSmallestMark;
      paintMark(box->rect, kSmallestMark / zoom,
                isTiny ? Ink{shade.outline, kNoColor, 0} : Ink{shade.fill, shade.outline, 0});
    }
    paintHeat(tinted, zoom);
  }

  // The lower half of each, so that a change still shows in the upper.
  void paintHeat(std::vector<const SceneBox*>& boxes, double zoom) {
    std::ranges::stable_sort(boxes, {}, [](const SceneBox* box) { return box->appearance.heat; });
    for (const SceneBox* box : std::span(boxes).last(std::min(boxes.size(), kMostTintedFromAfar))) {
      const double half = std::max(box->rect.height, kSmallestMark / zoom) / 2;
      paintMark({box->rect.x, box->rect.centre().y, box->rect.width, half}, kSmallestMark / zoom / 2,
                {heatColor(box->appearance.heat, theme_), kNoColor, 0});
    }
  }

  void paintMark(const Rect& rect, double smallest, const Ink& ink) {
    const double width = std::max(rect.width, smallest);
    const double height = std::max(rect.height, smallest);
    canvas_.box({rect.centre().x - width / 2, rect.centre().y - height / 2, width, height}, 0, ink);
  }

  void paintHairlines() {
    const std::vector<std::uint32_t> edges = visible(pane_.edgeIndex);
    if (edges.size() > kMostOutlinedEdges) return;
    for (const std::uint32_t i : edges) {
      canvas_.route(scene_.routes[pane_.edges[i].id], {kNoColor, theme_[ColorRole::kQuiet].outline, 0});
    }
  }

  void highlightEdges(BoxId box, bool isHovered) {
    if (pane_.find(box) == nullptr) return;
    std::vector<ViewEdgeId> stubs;
    for (const ViewEdgeId id : scene_.edgesOfBox[box]) {
      if (scene_.isStub(id) && !isHovered && pane_.indexOfEdge[id] != kNone) stubs.push_back(id);
    }
    // Data has the first claim to room, and lies on top.
    std::ranges::stable_partition(stubs, [&](ViewEdgeId id) { return !scene_.view.edges[id].control; });
    for (std::size_t i = std::min(stubs.size(), kMostStubsInFull); i-- > 0;) highlightEdge(stubs[i], false);
    for (const ViewEdgeId id : scene_.edgesOfBox[box]) {
      if (!scene_.isStub(id)) highlightEdge(id, isHovered);
    }
  }

  void highlightEdge(ViewEdgeId id, bool showsAll) {
    if (pane_.indexOfEdge[id] == kNone) return;
    const double zoom = options_.zoom.value_or(1);
    const SceneEdge& edge = pane_.edges[pane_.indexOfEdge[id]];
    const std::span<const Point> route = scene_.routeInFull(pane_, id);
    if (zoom < kZoomForShapes) return canvas_.route(route, {kNoColor, theme_.accent, 0});
    // Dashed lines that share a stretch would fill each other's gaps.
    if (scene_.isStub(id) && scene_.view.edges[id].control) canvas_.route(route, {kNoColor, theme_.background, 3});
    if (id == options_.selectedEdge) canvas_.route(route, {kNoColor, (theme_.accent & 0xffffff) | 0x50000000, 9});
    const Color color = isChange(edge.colorRole) ? theme_[edge.colorRole].strong : theme_.accent;
    paintEdge(edge, route, color, showsAll ? 2.4F : 1.8F);
    if (zoom >= kZoomForAllText && (showsAll || options_.showsPorts)) paintBadges(edge, route, color, showsAll);
  }

  void ring(BoxId id, double gap, bool isDashed) {
    const SceneBox* box = pane_.find(id);
    if (box == nullptr || !box->rect.overlaps(area_)) return;
    const double scale = std::max(1.0, 0.9 / options_.zoom.value_or(1));
    canvas_.box(box->rect.grownBy(gap * scale), cornerRadiusOf(*box) + gap * scale,
                {kNoColor, theme_.accent, static_cast<float>(2 * scale), isDashed});
  }

  const Scene& scene_;
  const Pane& pane_;
  Rect area_;
  const DrawOptions& options_;
  const Theme& theme_;
  Canvas& canvas_;
  std::vector<Point> points_;
};

}  // namespace

void drawPane(const Scene& scene, const Pane& pane, const Rect& area, const DrawOptions& options, Canvas& canvas) {
  PanePainter(scene, pane, area, options, canvas).paint();
}

void fadeCutBoxes(const Pane& pane, const Rect& area, const DrawOptions& options, Canvas& canvas) {
  const Color veil = (options.theme.background & 0xffffff) | 0xc0000000;
  pane.boxIndex.forEachIn(area, [&](std::uint32_t index) {
    const SceneBox& box = pane.boxes[index];
    const bool isChosen =
        std::ranges::count(options.selected, box.box) + std::ranges::count(options.ringed, box.box) > 0;
    if (!area.contains(box.rect) && box.appearance.shape != Shape::kFrame && box.appearance.shape != Shape::kCaption &&
        !isChosen)
      canvas.box(box.rect.grownBy(1), 0, {veil});
  });
}

void drawEdge(const Scene& scene, const Pane& pane, const SceneEdge& edge, const DrawOptions& options, Canvas& canvas) {
  PanePainter painter(scene, pane, {}, options, canvas);
  painter.paintUsualEdge(edge);
  painter.paintUsualBadges(edge);
}

}  // namespace opdiff
