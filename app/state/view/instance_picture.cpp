#include "app/state/view/instance_picture.h"

#include "app/state/view/scene_search.h"
#include "app/state/view/subjects.h"
#include "core/base/status.h"
#include "core/view/navigate/shown_patch.h"
#include "render/scene/scene_builder.h"

namespace opdiff {

Point extentOfInstance(const Scene& scene, PatchRef patch) {
  const std::vector<BoxId> boxes = boxesOfPatch(scene.view, patch);
  if (boxes.empty()) return {scene.width, scene.height};
  const ShotSubject subject = subjectOf(scene, boxes);
  Rect hull = subject.boxes.front();
  for (const Rect& box : subject.boxes) hull = hull.unitedWith(box);
  return {hull.width, hull.height};
}

double zoomOfInstance(const Scene& scene, PatchRef patch, Point room) {
  const Point extent = extentOfInstance(scene, patch);
  const Arrangement arrangement = scene.arrangement(room, extent);
  if (arrangement == Arrangement::kSideBySide) room.x /= 2;
  if (arrangement == Arrangement::kStacked) room.y = (room.y - kPaneCaptionHeight) / 2;
  return zoomThatShows(extent, room);
}

absl::StatusOr<InstancePicture> isolateInstance(const ViewedModules& viewed, const ViewState& state, PatchRef patch,
                                                Point room, LayoutJob& job) {
  InstancePicture best;
  for (ViewOptions& options : isolationsOf(viewed, nodesOf(*viewed.diff, patch), state.view)) {
    OPDIFF_ASSIGN_OR_RETURN(Scene scene, buildScene(buildView(viewed, options), state.arrangement, job));
    const double zoom = zoomOfInstance(scene, patch, room);
    if (zoom > best.zoom) best = {std::move(options), std::move(scene), zoom};
    if (zoom >= kLegibleZoom) break;
  }
  return best;
}

}  // namespace opdiff
