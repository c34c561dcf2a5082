// What the camera does once a scene is ready. Those that hold something in place measure it in the old scene.
#pragma once

#include "app/state/view/camera.h"
#include "app/state/view/scene_search.h"
#include "core/view/navigate/node_mapping.h"

namespace opdiff {

// `selected` is the first box of the selection, or kNone.
using CameraMove = std::function<void(Camera& camera, const Scene& scene, BoxId selected)>;

// At a readable size, around the selection or else the first change.
void frameScene(Camera& camera, const Scene& scene, BoxId selected);
// Only if it is out of view.
void showSelection(Camera& camera, const Scene& scene, BoxId selected);
CameraMove lookAt(Point centre, double zoom);
// The selection, with as much of its patch as fits.
CameraMove framePatch(std::vector<Opening> members);
// Keeps the top of whatever shows `key` where it now is on the screen.
CameraMove holdBox(const Camera& now, const Scene& old, BoxKey key);
// Keeps the selection, or else the middlemost node, where it now is. Without a mapping, nodes keep their ids.
CameraMove holdPlace(const Camera& now, const Scene& old, BoxId selected, bool hasFocus, const NodeMapping* mapping);

}  // namespace opdiff
