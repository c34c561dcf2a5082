// Which part of the scene the panes show. They all look through one camera, which is what links them. The second may
// look a little aside, to keep a node level with a partner that stands elsewhere.
#pragma once

#include <QtCore/QObject>

#include "app/state/view/shot.h"

namespace opdiff {

class Camera : public QObject {
  Q_OBJECT

 public:
  // Pixels per point.
  double zoom() const { return zoom_; }
  // In the scene's points.
  Rect visibleArea(std::size_t pane = 0) const;
  const Rect& sceneBounds() const { return bounds_; }
  Point centre() const { return centre_; }
  // From where the first pane looks to where the second does.
  Point shift() const { return shift_; }
  // Whether it stands where `fit` or `frame` put it, and not where the user did.
  bool isFraming() const { return framing_ != Framing::kFree; }
  bool isFitting() const { return framing_ == Framing::kFit; }
  Point toScene(Point pixel, std::size_t pane = 0) const;
  Point toPixel(Point point, std::size_t pane = 0) const;

  // A resize keeps what `fit` or `frame` chose, until the user moves.
  void setViewport(double width, double height);
  void setSceneSize(double width, double height);

  void panBy(Point pixels);
  // With both panes.
  void lookAt(Point centre, double zoom);
  // Has the second pane look `shift` aside from the first, until the user leaves this part of the picture. The pane
  // `held` does not move.
  void level(Point shift, std::size_t held);
  // The point under `pixel` stays there.
  void zoomAt(Point pixel, double factor);
  void zoomTo(double zoom);
  // Shows the whole scene.
  void fit();
  // Shows the whole scene if that takes a zoom of at least `leastZoomForWhole` and no shift, and else the subject.
  void frame(ShotSubject subject, double leastZoomForWhole = kLegibleZoom);
  // Whether a pane shows all of `rect`, clear of the minimap if there may be one.
  bool shows(const Rect& rect, std::size_t pane = 0) const;
  // Whether something that `frame` was to show lies where the minimap would be.
  bool needsCorner() const;
  // Moves to the subject, and zooms only if text is too small to read.
  void bringIntoView(ShotSubject subject);

 Q_SIGNALS:
  void moved();

 private:
  enum class Framing : std::uint8_t { kFree, kFit, kSubject };

  double zoomToFit() const;
  void setShift(Point shift, Point centre, double zoom);
  void moveTo(Point centre, double zoom, Framing framing);

  Point viewport_{1, 1};
  Rect bounds_{0, 0, 1, 1};
  Point centre_;
  double zoom_ = 1;
  Framing framing_ = Framing::kFree;
  ShotSubject subject_;
  double leastZoomForWhole_ = kLegibleZoom;
  Point shift_;
  // What the first pane showed when the shift was set.
  Rect shiftedArea_;
};

}  // namespace opdiff
