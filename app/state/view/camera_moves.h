// What the camera does once a scene is ready. Those that hold something in place measure it in the old scene.
#pragma once

#include "app/state/view/camera.h"
#include "app/state/view/scene_search.h"
#include "core/view/navigate/node_mapping.h"

namespace opdiff {

// `selected` is the first box of the selection, or kNone.
using CameraMove = std::function<void(Camera& camera, const Scene& scene, BoxId selected)>;

// The whole scene if it is then legible. Else the selection, or else the change that matters most.
void frameScene(Camera& camera, const Scene& scene, BoxId selected);
// Moves only if it is out of view or too small to read.
void showSelection(Camera& camera, const Scene& scene, BoxId selected);
// Brings a box's partner level with it, wherever that stands. The box stays where it is, in this side's pane if that
// has it.
void levelPartner(Camera& camera, const Scene& scene, BoxId box, Side side = kBefore);
// `centre` is the first pane's.
CameraMove lookAt(Point centre, double zoom);
// All of a patch's nodes, however far it must zoom out.
CameraMove framePatch(PatchRef patch);
// Keeps the top of whatever shows `key` where it now is on the screen. On a map, brings all of it into view instead.
CameraMove holdBox(const Camera& now, const Scene& old, BoxKey key);
// Keeps the selection, or else the middlemost node, where it now is. Without a mapping, nodes keep their ids.
CameraMove holdPlace(const Camera& now, const Scene& old, BoxId selected, bool hasFocus, const NodeMapping* mapping);

}  // namespace opdiff
