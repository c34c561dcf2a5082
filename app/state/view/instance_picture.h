// Finds a picture in which all of one instance of a rewrite can be read, where it lies too far apart in its graph's.
#pragma once

#include <absl/status/statusor.h>

#include "app/state/view/view_state.h"
#include "render/layout/layout.h"
#include "render/scene/scene.h"

namespace opdiff {

// Each pane lies under its caption. In pixels.
inline constexpr int kPaneCaptionHeight = 30;

// What each pane must show of `scene` to have all of the instance, in points. The whole scene if it draws none of it.
Point extentOfInstance(const Scene& scene, PatchRef patch);

// The largest zoom at which panes that share `room` show that.
double zoomOfInstance(const Scene& scene, PatchRef patch, Point room);

struct InstancePicture {
  ViewOptions options;
  Scene scene;
  double zoom = 0;
};

// The instance by itself, folded no more than it takes to be legible in `room`. If nothing is, what comes nearest.
// Fails only with kCancelled.
absl::StatusOr<InstancePicture> isolateInstance(const ViewedModules& viewed, const ViewState& state, PatchRef patch,
                                                Point room, LayoutJob& job);

}  // namespace opdiff
