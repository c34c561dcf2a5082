// The subject fixes a range of zooms and, at each, a range of places. Only places at which an edge of the pane just
// clears a box are worth trying, and the two axes are searched in turn.
#include "app/state/view/shot.h"

#include <cmath>
#include <limits>

namespace opdiff {
namespace {

// In pixels: between the subject and the pane's edge, and what the minimap may cover.
constexpr double kSubjectMargin = 12;
constexpr Point kMinimapRoom{96, 168};
// In points. Under half of the room between two boxes.
constexpr double kEdgeClearance = 6;
constexpr double kZoomStep = 0.05;
// From afar, a cut box loses no text.
constexpr std::size_t kMostBoxesMinded = 150;

// What counts against a shot, where a cut box counts 1.
constexpr double kCostOfCovering = 1.5;
constexpr double kCostPerPaneOffCentre = 2;
constexpr double kCostPerEmptyPane = 12;
constexpr double kCostPerZoomLost = 3;

struct Axis {
  double Rect::* start;
  double Rect::* size;
};
constexpr Axis kAcross{&Rect::x, &Rect::width};
constexpr Axis kDownwards{&Rect::y, &Rect::height};

double zoomThatHolds(const Rect& rect, Point room) { return std::min(room.x / rect.width, room.y / rect.height); }

Rect withThoseThatFit(Rect hull, std::span<const Rect> rects, Point room, double zoom) {
  for (const Rect& rect : rects) {
    if (const Rect both = hull.unitedWith(rect); zoomThatHolds(both, room) >= zoom) hull = both;
  }
  return hull;
}

// The places from which the target is seen at one zoom.
class Placing {
 public:
  Placing(const ShotSubject& subject, const Rect& target, Point scene, Point viewport, double zoom)
      : target_(target.grownBy(kSubjectMargin / zoom)),
        scene_{0, 0, scene.x, scene.y},
        zoom_(zoom),
        ideal_{0, 0, viewport.x / zoom, viewport.y / zoom} {
    centre(kAcross, scene.x);
    centre(kDownwards, scene.y);
    const Rect reach{target_.right() - ideal_.width, target_.bottom() - ideal_.height, 2 * ideal_.width - target_.width,
                     2 * ideal_.height - target_.height};
    const auto isInReach = [&](const Rect& rect) { return rect.overlaps(reach); };
    std::ranges::copy_if(subject.others, std::back_inserter(near_), isInReach);
    std::ranges::copy_if(subject.boxes, std::back_inserter(wanted_), isInReach);
    if (near_.size() > kMostBoxesMinded) near_.clear();
    if (wanted_.size() > kMostBoxesMinded) wanted_.clear();
  }

  Rect best() const { return improved(improved(improved(ideal_, kDownwards), kAcross), kDownwards); }

  double costOf(const Rect& area) const {
    const Rect inner = area.grownBy(-1);
    const auto isCut = [&](const Rect& rect) { return rect.overlaps(inner) && !area.contains(rect); };
    const Rect corner = underMinimap(area, zoom_);
    const bool isCovered = std::ranges::any_of(wanted_, [&](const Rect& rect) { return rect.overlaps(corner); });
    const double offCentre = std::hypot((area.x - ideal_.x) / area.width, (area.y - ideal_.y) / area.height);
    return static_cast<double>(std::ranges::count_if(near_, isCut)) + (isCovered ? kCostOfCovering : 0) +
           kCostPerPaneOffCentre * offCentre + kCostPerEmptyPane * (filledShareOf(ideal_) - filledShareOf(area));
  }

 private:
  double filledShareOf(const Rect& area) const {
    if (!area.overlaps(scene_)) return 0;
    const Rect filled = area.cutTo(scene_);
    return filled.width * filled.height / (area.width * area.height);
  }

  // On the target, but with no empty band beside the scene.
  void centre(Axis axis, double sceneSize) {
    const double spare = sceneSize - ideal_.*axis.size;
    const double start = target_.*axis.start + (target_.*axis.size - ideal_.*axis.size) / 2;
    ideal_.*axis.start = holdingTarget(axis, spare <= 0 ? spare / 2 : std::clamp(start, 0.0, spare));
  }

  double holdingTarget(Axis axis, double start) const {
    return std::min(std::max(start, target_.*axis.start + target_.*axis.size - ideal_.*axis.size), target_.*axis.start);
  }

  Rect improved(Rect area, Axis axis) const {
    double least = costOf(area);
    Rect trial = area;
    for (const Rect& rect : near_) {
      const double first = rect.*axis.start - kEdgeClearance;
      const double last = rect.*axis.start + rect.*axis.size + kEdgeClearance;
      for (const double start : {first, last, first - area.*axis.size, last - area.*axis.size}) {
        trial.*axis.start = holdingTarget(axis, start);
        if (const double cost = costOf(trial); cost < least) std::tie(least, area) = std::pair(cost, trial);
      }
    }
    return area;
  }

  Rect target_;
  Rect scene_;
  double zoom_;
  Rect ideal_;
  std::vector<Rect> near_;
  std::vector<Rect> wanted_;
};

Point roomIn(Point viewport) {
  return {std::max(1.0, viewport.x - 2 * kSubjectMargin), std::max(1.0, viewport.y - 2 * kSubjectMargin)};
}

}  // namespace

double zoomThatShows(Point size, Point viewport) { return zoomThatHolds({0, 0, size.x, size.y}, roomIn(viewport)); }

Rect underMinimap(const Rect& visible, double zoom) {
  const Point size{kMinimapRoom.x / zoom, kMinimapRoom.y / zoom};
  return {visible.right() - size.x, visible.bottom() - size.y, size.x, size.y};
}

Shot shotOf(const ShotSubject& subject, Point scene, Point viewport) {
  const Point room = roomIn(viewport);
  Rect target = subject.boxes.front();
  if (zoomThatHolds(target, room) < subject.leastZoom) {
    target.width = std::min(target.width, room.x / subject.leastZoom);
    target.height = std::min(target.height, room.y / subject.leastZoom);
  }
  target = withThoseThatFit(target, subject.boxes, room, subject.leastZoom);
  const double least =
      std::min({std::max(kEasyZoom, subject.leastZoom), subject.largestZoom, zoomThatHolds(target, room)});
  target = withThoseThatFit(target, subject.context, room, least);
  const double largest = std::min(subject.largestZoom, zoomThatHolds(target, room));

  Shot shot;
  double leastCost = std::numeric_limits<double>::infinity();
  const auto steps = static_cast<int>(std::ceil(std::max(0.0, largest - least) / kZoomStep));
  for (int step = 0; step <= steps; ++step) {
    const double zoom = std::max(least, largest - step * kZoomStep);
    const Placing placing(subject, target, scene, viewport, zoom);
    const Rect area = placing.best();
    if (const double cost = placing.costOf(area) + kCostPerZoomLost * (largest - zoom); cost < leastCost) {
      leastCost = cost;
      shot = {area.centre(), zoom};
    }
  }
  return shot;
}

}  // namespace opdiff
