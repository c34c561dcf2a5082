// Times the window's repaints while the camera moves, and those of the summary.
#pragma once

#include <absl/status/statusor.h>

#include <QtWidgets/QWidget>
#include <functional>
#include <vector>

#include "app/state/view/viewer.h"

namespace opdiff {

struct TimedFrame {
  double zoom = 0;
  double milliseconds = 0;
};

// Makes a move and paints all that it made stale. Fails unless that included every pane of the scene.
absl::StatusOr<TimedFrame> timeFrame(QWidget& window, Viewer& viewer, const std::function<void()>& move);

// Zooms from the whole scene in on a few boxes, a wheel notch at a time, and pans at every step.
absl::StatusOr<std::vector<TimedFrame>> timeSweep(QWidget& window, Viewer& viewer);

// Makes a move and paints the summary, in milliseconds. Fails unless that is on show.
absl::StatusOr<double> timeSummaryFrame(QWidget& window, const std::function<void()>& move);

// Drags the window's corner in. Each frame lays the summary out anew, which is the most that one can ask of it.
absl::StatusOr<std::vector<double>> timeSummaryResizes(QWidget& window);

}  // namespace opdiff
