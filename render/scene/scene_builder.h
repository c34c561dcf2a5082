// Measures a view's boxes and has them laid out, the innermost callees first.
#pragma once

#include <absl/status/statusor.h>

#include "render/layout/layout.h"
#include "render/scene/scene.h"

namespace opdiff {

// Needs a QGuiApplication for its fonts, but may run on any thread. Fails only as layOut does.
absl::StatusOr<Scene> buildScene(View view, Arrangement arrangement, LayoutJob& job);
// The same, with a worker of its own.
absl::StatusOr<Scene> buildScene(View view, Arrangement arrangement, const std::stop_token& stop = {});

}  // namespace opdiff
