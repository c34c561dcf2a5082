#include "app/state/view/camera.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace opdiff {
namespace {

constexpr double kLargestZoom = 4;
constexpr double kReadableZoom = 0.62;
// Fitting does not blow a small graph up beyond this.
constexpr double kLargestFit = 1.15;

constexpr double kHighestMessage = 100;
// The pixels in the bottom right corner that the minimap may cover.
constexpr Point kMinimapRoom{80, 160};

// The centre nearest to `wanted` that leaves no empty band beside a scene of this size.
double withinScene(double wanted, double sceneSize, double visibleSize) {
  return sceneSize <= visibleSize ? sceneSize / 2 : std::clamp(wanted, visibleSize / 2, sceneSize - visibleSize / 2);
}

}  // namespace

Rect Camera::visibleArea() const {
  const Point corner = toScene({});
  return {corner.x, corner.y, viewport_.x / zoom_, viewport_.y / zoom_};
}

Point Camera::toScene(Point pixel) const {
  return centre_ + Point{(pixel.x - viewport_.x / 2) / zoom_, (pixel.y - viewport_.y / 2) / zoom_};
}

Point Camera::toPixel(Point point) const {
  return {(point.x - centre_.x) * zoom_ + viewport_.x / 2, (point.y - centre_.y) * zoom_ + viewport_.y / 2};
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
    case Framing::kReadable: return frame(target_);
    case Framing::kFree: Q_EMIT moved();
  }
}

void Camera::setSceneSize(double width, double height) { bounds_ = {0, 0, width, height}; }

double Camera::zoomToFit() const {
  return std::min({viewport_.x / bounds_.width, viewport_.y / bounds_.height, kLargestFit});
}

void Camera::moveTo(Point centre, double zoom, Framing framing) {
  // Some of the scene always stays in view.
  const Point slack{0.4 * viewport_.x / zoom, 0.4 * viewport_.y / zoom};
  centre_ = {std::clamp(centre.x, -slack.x, bounds_.width + slack.x),
             std::clamp(centre.y, -slack.y, bounds_.height + slack.y)};
  zoom_ = zoom;
  framing_ = framing;
  Q_EMIT moved();
}

void Camera::panBy(Point pixels) { moveTo(centre_ - Point{pixels.x / zoom_, pixels.y / zoom_}, zoom_, Framing::kFree); }

void Camera::zoomAt(Point pixel, double factor) {
  const double zoom = std::clamp(zoom_ * factor, std::min(zoom_, zoomToFit() / 2), kLargestZoom);
  const Point offset{(pixel.x - viewport_.x / 2) / zoom, (pixel.y - viewport_.y / 2) / zoom};
  moveTo(toScene(pixel) - offset, zoom, Framing::kFree);
}

void Camera::zoomTo(double zoom) { zoomAt({viewport_.x / 2, viewport_.y / 2}, zoom / zoom_); }

void Camera::fit() { moveTo(bounds_.centre(), zoomToFit(), Framing::kFit); }

void Camera::frame(const Rect& target) {
  target_ = target;
  const double zoom =
      zoomToFit() >= kReadableZoom ? zoomToFit() : std::clamp(viewport_.x / bounds_.width, kReadableZoom, 1.0);
  moveTo({withinScene(target.centre().x, bounds_.width, viewport_.x / zoom),
          withinScene(target.y + 0.25 * viewport_.y / zoom, bounds_.height, viewport_.y / zoom)},
         zoom, Framing::kReadable);
}

void Camera::bringIntoView(const Rect& rect) {
  const Rect visible = visibleArea();
  const bool isInside = rect.x >= visible.x && rect.right() <= visible.right() && rect.y >= visible.y &&
                        rect.bottom() <= visible.bottom();
  const Point corner = toScene(viewport_ - kMinimapRoom);
  if (isInside && zoom_ >= kReadableZoom && (rect.right() < corner.x || rect.bottom() < corner.y)) return;
  const double zoom = zoom_ >= kReadableZoom ? zoom_ : 1;
  // Of a box larger than the pane, its head is what matters.
  const Rect head{rect.x, rect.y, std::min(rect.width, 0.8 * viewport_.x / zoom),
                  std::min(rect.height, 0.8 * viewport_.y / zoom)};
  moveTo({withinScene(head.centre().x, bounds_.width, viewport_.x / zoom),
          withinScene(head.centre().y, bounds_.height, viewport_.y / zoom)},
         zoom, Framing::kFree);
}

void Camera::centreOn(const Rect& whole, const Rect& lead) {
  const double fitting = std::min(viewport_.x / whole.width, viewport_.y / whole.height);
  const double zoom = std::clamp(fitting, kReadableZoom, zoom_ >= kReadableZoom ? std::max(1.0, zoom_) : 1);
  const auto along = [&](double wholeStart, double wholeSize, double leadStart, double leadSize, double room) {
    if (wholeSize <= room) return wholeStart + wholeSize / 2;
    // As much of the whole as leaves the lead in view.
    const double wanted = leadStart + std::min(leadSize, 0.8 * room) / 2;
    return wholeStart + withinScene(wanted - wholeStart, wholeSize, room);
  };
  const Point room{viewport_.x / zoom, viewport_.y / zoom};
  moveTo({withinScene(along(whole.x, whole.width, lead.x, lead.width, room.x), bounds_.width, room.x),
          withinScene(along(whole.y, whole.height, lead.y, lead.height, room.y), bounds_.height, room.y)},
         zoom, Framing::kFree);
}

}  // namespace opdiff
