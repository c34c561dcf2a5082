#include "tests/bench/frames.h"

#include <QtCore/QCoreApplication>
#include <QtCore/QElapsedTimer>
#include <QtCore/QEvent>
#include <QtWidgets/QScrollArea>
#include <cmath>
#include <set>

#include "app/ui/pane_widget.h"
#include "core/base/status.h"

namespace opdiff {
namespace {

constexpr std::size_t kPlaces = 4;
constexpr double kZoomPerNotch = 1.25;
constexpr double kClosestZoom = 2;
constexpr Point kDrag{-8, -40};

class PaintWatcher : public QObject {
 public:
  std::size_t paintedCount() const { return painted_.size(); }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override {
    if (event->type() == QEvent::Paint) painted_.insert(watched);
    return false;
  }

 private:
  std::set<QObject*> painted_;
};

// Most of a large scene is empty, and frames of nothing would flatter the result.
void centreOn(Camera& camera, Point place) {
  camera.panBy(camera.toPixel(camera.visibleArea().centre()) - camera.toPixel(place));
}

}  // namespace

absl::StatusOr<TimedFrame> timeFrame(QWidget& window, Viewer& viewer, const std::function<void()>& move) {
  PaintWatcher watcher;
  for (PaneWidget* pane : window.findChildren<PaneWidget*>()) pane->installEventFilter(&watcher);
  QElapsedTimer timer;
  timer.start();
  move();
  // One pass paints each stale widget once. Calling repaint() on each pane would paint the second one twice.
  QCoreApplication::processEvents();
  const TimedFrame frame{viewer.camera().zoom(), timer.nsecsElapsed() / 1e6};
  if (watcher.paintedCount() < viewer.scene()->panes.size()) return absl::InternalError("a pane was not repainted");
  return frame;
}

absl::StatusOr<std::vector<TimedFrame>> timeSweep(QWidget& window, Viewer& viewer) {
  Camera& camera = viewer.camera();
  const std::vector<SceneBox>& boxes = viewer.scene()->panes.front().boxes;
  if (boxes.empty()) return absl::InvalidArgumentError("the picture is empty");
  std::vector<TimedFrame> frames;
  for (std::size_t i = 0; i < kPlaces; ++i) {
    const Point place = boxes[boxes.size() * (2 * i + 1) / (2 * kPlaces)].rect.centre();
    camera.fit();
    const double farthestZoom = camera.zoom();
    const auto notches = static_cast<int>(std::log(kClosestZoom / farthestZoom) / std::log(kZoomPerNotch));
    for (int notch = 0; notch <= notches; ++notch) {
      const std::function<void()> zoom = [&] {
        camera.zoomTo(farthestZoom * std::pow(kZoomPerNotch, notch));
        centreOn(camera, place);
      };
      const std::function<void()> pan = [&] { camera.panBy(kDrag); };
      for (const auto* move : {&zoom, &pan, &pan}) {
        OPDIFF_ASSIGN_OR_RETURN(const TimedFrame frame, timeFrame(window, viewer, *move));
        frames.push_back(frame);
      }
    }
  }
  return frames;
}

absl::StatusOr<double> timeSummaryFrame(QWidget& window, const std::function<void()>& move) {
  QWidget* sheet = window.findChild<QScrollArea*>("summaryPage")->widget();
  PaintWatcher watcher;
  sheet->installEventFilter(&watcher);
  QElapsedTimer timer;
  timer.start();
  move();
  sheet->update();
  QCoreApplication::processEvents();
  const double milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
  if (watcher.paintedCount() == 0) return absl::InternalError("the summary was not painted");
  return milliseconds;
}

absl::StatusOr<std::vector<double>> timeSummaryResizes(QWidget& window) {
  constexpr std::size_t kResizes = 80;
  constexpr QSize kPull{8, 5};
  std::vector<double> frames;
  while (frames.size() < kResizes) {
    OPDIFF_ASSIGN_OR_RETURN(frames.emplace_back(),
                            timeSummaryFrame(window, [&] { window.resize(window.size() - kPull); }));
  }
  return frames;
}

}  // namespace opdiff
