// Which part of the scene the panes show. They all look through one camera, which is what links them.
#pragma once

#include <QtCore/QObject>

#include "render/layout/point.h"

namespace opdiff {

class Camera : public QObject {
  Q_OBJECT

 public:
  // Pixels per point.
  double zoom() const { return zoom_; }
  // In the scene's points.
  Rect visibleArea() const;
  const Rect& sceneBounds() const { return bounds_; }
  Point centre() const { return centre_; }
  // Whether it stands where `fit` or `frame` put it, and not where the user did.
  bool isFraming() const { return framing_ != Framing::kFree; }
  bool isFitting() const { return framing_ == Framing::kFit; }
  Point toScene(Point pixel) const;
  Point toPixel(Point point) const;

  // A resize keeps what `fit` or `frame` chose, until the user moves.
  void setViewport(double width, double height);
  void setSceneSize(double width, double height);

  void panBy(Point pixels);
  void lookAt(Point centre, double zoom) { moveTo(centre, zoom, Framing::kFree); }
  // The point under `pixel` stays there.
  void zoomAt(Point pixel, double factor);
  void zoomTo(double zoom);
  // Shows the whole scene.
  void fit();
  // Shows the whole scene if it is then readable, else the part around `target` at a readable size.
  void frame(const Rect& target);
  // Moves, and zooms in if need be, so that `rect` is in view and readable.
  void bringIntoView(const Rect& rect);
  // Centres `whole` if it fits at a readable size, and else `lead`.
  void centreOn(const Rect& whole, const Rect& lead);

 Q_SIGNALS:
  void moved();

 private:
  enum class Framing : std::uint8_t { kFree, kFit, kReadable };

  double zoomToFit() const;
  void moveTo(Point centre, double zoom, Framing framing);

  Point viewport_{1, 1};
  Rect bounds_{0, 0, 1, 1};
  Point centre_;
  double zoom_ = 1;
  Framing framing_ = Framing::kFree;
  Rect target_;
};

}  // namespace opdiff
