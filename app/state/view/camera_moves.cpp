#include "app/state/view/camera_moves.h"

#include "app/state/view/subjects.h"
#include "render/scene/draw_pane.h"

namespace opdiff {
namespace {

// A map is read by its titles, which keep their size from afar, until a part of it is chosen.
constexpr double kLegibleZoomOfMap = 0.4;

double legibleZoomOf(const Scene& scene, BoxId selected) {
  if (!scene.view.isMap) return kLegibleZoom;
  return selected == kNone ? kLegibleZoomOfMap : kZoomForAllText;
}

ShotSubject subjectAround(const Scene& scene, BoxId box) {
  std::vector<BoxId> boxes{box};
  if (const BoxId partner = distantPartnerOf(scene.view, box); partner != kNone) boxes.push_back(partner);
  return subjectOf(scene, boxes);
}

// All of its frame, or else from its title on.
CameraMove framePart(BoxKey key) {
  return [key](Camera& camera, const Scene& scene, BoxId selected) {
    const auto found = std::ranges::find(scene.view.boxes, key, &ViewBox::key);
    if (found == scene.view.boxes.end()) return frameScene(camera, scene, selected);
    const auto box = static_cast<BoxId>(found - scene.view.boxes.begin());
    ShotSubject subject = subjectAround(scene, box);
    subject.boxes.insert(subject.boxes.begin(), rectOf(scene, box));
    camera.frame(std::move(subject), kZoomForAllText);
  };
}

}  // namespace

void frameScene(Camera& camera, const Scene& scene, BoxId selected) {
  if (scene.view.boxes.empty()) return camera.fit();
  camera.frame(selected != kNone ? subjectAround(scene, selected) : subjectOf(scene, leadingBoxes(scene)),
               legibleZoomOf(scene, selected));
}

void showSelection(Camera& camera, const Scene& scene, BoxId selected) {
  constexpr double kMargin = 8;
  if (selected == kNone) return;
  const Rect rect = rectOf(scene, selected).grownBy(kMargin);
  if (camera.zoom() >= legibleZoomOf(scene, selected) && camera.shows(rect, paneOf(scene, selected)))
    return levelPartner(camera, scene, selected);
  camera.bringIntoView(subjectAround(scene, selected));
}

void levelPartner(Camera& camera, const Scene& scene, BoxId box, Side side) {
  const SideMask sides = scene.view.boxes[box].sides;
  if (const std::optional<Point> shift = shiftOf(scene, box))
    camera.level(*shift, includes(sides, side) ? side : otherSide(side));
}

CameraMove lookAt(Point centre, double zoom) {
  return [centre, zoom](Camera& camera, const Scene& scene, BoxId selected) {
    camera.lookAt(centre, zoom);
    if (selected != kNone) camera.level(shiftOf(scene, selected).value_or(Point{}), 0);
  };
}

CameraMove framePatch(PatchRef patch) {
  return [patch](Camera& camera, const Scene& scene, BoxId selected) {
    const std::vector<BoxId> boxes = boxesOfPatch(scene.view, patch);
    if (boxes.empty()) return frameScene(camera, scene, selected);
    ShotSubject subject = subjectOf(scene, boxes);
    subject.leastZoom = 0;
    camera.frame(std::move(subject));
  };
}

CameraMove holdBox(const Camera& now, const Scene& old, BoxKey key) {
  // A map's columns are dealt out anew, so there is no place to hold.
  if (old.view.isMap) return framePart(key);
  const auto own = std::ranges::find(old.view.boxes, key, &ViewBox::key);
  const std::size_t pane = own != old.view.boxes.end() && own->sides == maskOf(kAfter) ? 1 : 0;
  const Point pixel = now.toPixel(topOf(old, key).value_or(Point{}), pane);
  return [key, pixel](Camera& camera, const Scene& scene, BoxId selected) {
    const std::optional<Point> top = topOf(scene, key);
    top ? camera.panBy(pixel - camera.toPixel(*top)) : frameScene(camera, scene, selected);
  };
}

CameraMove holdPlace(const Camera& now, const Scene& old, BoxId selected, bool hasFocus, const NodeMapping* mapping) {
  if (now.isFitting()) return [](Camera& camera, const Scene&, BoxId) { camera.fit(); };
  // A focus that grows or shrinks is shown at the size that then suits it.
  if (now.isFraming() && hasFocus) return frameScene;
  const Rect visible = now.visibleArea(selected != kNone ? paneOf(old, selected) : 0);
  const bool showsSelection = selected != kNone && rectOf(old, selected).overlaps(visible);
  const BoxId id = showsSelection ? selected : now.isFraming() ? kNone : centralBox(old, visible);
  if (id == kNone) return frameScene;
  const ViewBox& box = old.view.boxes[id];
  const NodeRef node = latestOf(box.kind == BoxKind::kFold ? old.view.folds[box.fold].members.front() : box.nodes);
  const std::optional<NodeRef> anchor = mapping != nullptr ? mapping->nextOf(node) : node;
  const Point offset = rectOf(old, id).centre() - visible.centre();
  return [anchor, offset, zoom = now.zoom()](Camera& camera, const Scene& scene, BoxId selectedNext) {
    const BoxId held = anchor ? boxHolding(scene.view, *anchor) : kNone;
    if (held != kNone) {
      camera.lookAt(rectOf(scene, held).centre() - offset, zoom);
      if (selectedNext != kNone) levelPartner(camera, scene, selectedNext);
      return;
    }
    frameScene(camera, scene, selectedNext);
    camera.zoomTo(zoom);
  };
}

}  // namespace opdiff
