// Times how long the window takes to answer: from the user's action until the answer is painted.
#pragma once

#include <absl/status/statusor.h>

#include <QtWidgets/QWidget>
#include <vector>

#include "app/state/workspace.h"

namespace opdiff {

// All in milliseconds.

// For each keystroke of a few queries of every kind.
absl::StatusOr<std::vector<double>> timeKeystrokes(QWidget& window, Workspace& workspace);
// For each move to the next pass, once the dump has been summed up.
absl::StatusOr<std::vector<double>> timePassSteps(QWidget& window, Workspace& workspace);
// For opening the Source tab, and then for selecting nodes all over the file with it open.
absl::StatusOr<std::vector<double>> timeSource(QWidget& window, Workspace& workspace);

// Not times: the resident megabytes after each of 20 rounds. A round opens two of the dump's files, opens the dump
// again, and moves eight passes on, with a search and the Source tab open.
absl::StatusOr<std::vector<double>> soak(QWidget& window, Workspace& workspace);

}  // namespace opdiff
