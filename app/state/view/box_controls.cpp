#include "app/state/view/box_controls.h"

namespace opdiff {

void BoxControls::select(BoxId box, Side side) {
  forgetStep();
  viewer_.select(box, side);
}

void BoxControls::stepSelection(Arrow direction) {
  const BoxId from = viewer_.selectedBox();
  if (from == kNone) return;
  const Scene& scene = *viewer_.scene();
  const std::optional<NodeRef>& node = viewer_.state().selection.node;
  const SideMask sides = scene.view.boxes[from].sides;
  const Side side = node && includes(sides, node->side) ? node->side : latestSide(sides);
  const BoxId to = boxTowards(scene, side, from, direction, cameFrom_);
  if (to == kNone) return;
  if (direction == Arrow::kUp || direction == Arrow::kDown) cameFrom_ = from;
  viewer_.select(to, side);
  showSelection(viewer_.camera(), scene, viewer_.selectedBox());
}

void BoxControls::toggle(BoxId box) {
  if (!viewer_.isCurrent()) return;
  const ViewBox& own = viewer_.scene()->view.boxes[box];
  ViewState state = viewer_.state();
  state.view = viewer_.optionsByKey();
  (own.isOpen ? state.view.opened : state.view.closed).erase(own.key);
  (own.isOpen ? state.view.closed : state.view.opened).insert(own.key);
  viewer_.apply(std::move(state), holdBox(viewer_.camera(), *viewer_.scene(), own.key));
}

void BoxControls::closeAround(BoxId box) {
  if (!viewer_.isCurrent()) return;
  const ViewBox& own = viewer_.scene()->view.boxes[box];
  if (own.isOpen && own.kind == BoxKind::kFold) return toggle(box);
  if (own.unfoldedFrom == 0) {
    const BoxId frame = viewer_.scene()->view.levels[own.level].parent;
    if (frame == kNone) return;
    select(frame, kAfter);
    return toggle(frame);
  }
  ViewState state = viewer_.state();
  state.view = viewer_.optionsByKey();
  state.view.openings.clear();
  state.view.dissolved.erase(own.unfoldedFrom);
  state.selection = {.fold = own.unfoldedFrom};
  viewer_.apply(std::move(state), holdBox(viewer_.camera(), *viewer_.scene(), own.unfoldedFrom));
}

}  // namespace opdiff
