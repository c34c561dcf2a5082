#include "app/state/view/camera.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace opdiff {
namespace {

constexpr double kLargestZoom = 4;
// Fitting does not blow a small graph up beyond this.
constexpr double kLargestFit = 1.15;

constexpr double kHighestMessage = 100;

}  // namespace

Rect Camera::visibleArea(std::size_t pane) const {
  const Point corner = toScene({}, pane);
  return {corner.x, corner.y, viewport_.x / zoom_, viewport_.y / zoom_};
}

Point Camera::toScene(Point pixel, std::size_t pane) const {
  return centre_ + (pane == 0 ? Point{} : shift_) +
         Point{(pixel.x - viewport_.x / 2) / zoom_, (pixel.y - viewport_.y / 2) / zoom_};
}

Point Camera::toPixel(Point point, std::size_t pane) const {
  const Point offset = point - centre_ - (pane == 0 ? Point{} : shift_);
  return {offset.x * zoom_ + viewport_.x / 2, offset.y * zoom_ + viewport_.y / 2};
}

void Camera::setViewport(double width, double height) {
  const Point old = std::exchange(viewport_, {std::max(1.0, width), std::max(1.0, height)});
  // A message that comes or goes below the panes must not move the picture.
  if (old.x == viewport_.x) {
    centre_.y += (viewport_.y - old.y) / 2 / zoom_;
    if (std::abs(viewport_.y - old.y) <= kHighestMessage) return Q_EMIT moved();
  }
  switch (framing_) {
    case Framing::kFit: return fit();
    case Framing::kSubject: return frame(subject_, leastZoomForWhole_);
    case Framing::kFree: Q_EMIT moved();
  }
}

void Camera::setSceneSize(double width, double height) {
  bounds_ = {0, 0, width, height};
  shift_ = {};
}

double Camera::zoomToFit() const {
  return std::min({viewport_.x / bounds_.width, viewport_.y / bounds_.height, kLargestFit});
}

void Camera::setShift(Point shift, Point centre, double zoom) {
  const Point size{viewport_.x / zoom, viewport_.y / zoom};
  shift_ = shift;
  shiftedArea_ = {centre.x - size.x / 2, centre.y - size.y / 2, size.x, size.y};
}

void Camera::moveTo(Point centre, double zoom, Framing framing) {
  // Some of the scene always stays in view.
  const Point slack{0.4 * viewport_.x / zoom, 0.4 * viewport_.y / zoom};
  const Rect range = bounds_.unitedWith(bounds_.movedBy(Point{} - shift_));
  centre_ = {std::clamp(centre.x, range.x - slack.x, range.right() + slack.x),
             std::clamp(centre.y, range.y - slack.y, range.bottom() + slack.y)};
  zoom_ = zoom;
  framing_ = framing;
  if (!visibleArea().overlaps(shiftedArea_)) shift_ = {};
  Q_EMIT moved();
}

void Camera::panBy(Point pixels) { moveTo(centre_ - Point{pixels.x / zoom_, pixels.y / zoom_}, zoom_, Framing::kFree); }

void Camera::lookAt(Point centre, double zoom) {
  shift_ = {};
  moveTo(centre, zoom, Framing::kFree);
}

void Camera::level(Point shift, std::size_t held) {
  if (shift == shift_) return;
  const Point centre = held == 0 ? centre_ : centre_ + shift_ - shift;
  setShift(shift, centre, zoom_);
  moveTo(centre, zoom_, Framing::kFree);
}

void Camera::zoomAt(Point pixel, double factor) {
  const double zoom = std::clamp(zoom_ * factor, std::min(zoom_, zoomToFit() / 2), kLargestZoom);
  const Point offset{(pixel.x - viewport_.x / 2) / zoom, (pixel.y - viewport_.y / 2) / zoom};
  moveTo(toScene(pixel) - offset, zoom, Framing::kFree);
}

void Camera::zoomTo(double zoom) { zoomAt({viewport_.x / 2, viewport_.y / 2}, zoom / zoom_); }

void Camera::fit() {
  shift_ = {};
  moveTo(bounds_.centre(), zoomToFit(), Framing::kFit);
}

void Camera::frame(ShotSubject subject, double leastZoomForWhole) {
  subject_ = std::move(subject);
  leastZoomForWhole_ = leastZoomForWhole;
  const bool showsWhole = subject_.boxes.empty() || (zoomToFit() >= leastZoomForWhole && subject_.shift == Point{});
  const Shot shot =
      showsWhole ? Shot{bounds_.centre(), zoomToFit()} : shotOf(subject_, {bounds_.width, bounds_.height}, viewport_);
  setShift(subject_.shift, shot.centre, shot.zoom);
  moveTo(shot.centre, shot.zoom, Framing::kSubject);
}

bool Camera::shows(const Rect& rect, std::size_t pane) const {
  const Rect visible = visibleArea(pane);
  return visible.contains(rect) &&
         (visible.grownBy(1).contains(bounds_) || !underMinimap(visible, zoom_).overlaps(rect));
}

bool Camera::needsCorner() const {
  const Rect visible = visibleArea();
  const auto isCovered = [&](const Rect& box) {
    return visible.contains(box) && underMinimap(visible, zoom_).overlaps(box);
  };
  return framing_ == Framing::kSubject && std::ranges::any_of(subject_.boxes, isCovered);
}

void Camera::bringIntoView(ShotSubject subject) {
  if (zoom_ >= kLegibleZoom) subject.leastZoom = subject.largestZoom = zoom_;
  const Shot shot = shotOf(subject, {bounds_.width, bounds_.height}, viewport_);
  setShift(subject.shift, shot.centre, shot.zoom);
  moveTo(shot.centre, shot.zoom, Framing::kFree);
}

}  // namespace opdiff
