// The part of Viewer that builds scenes and keeps the user's place. viewer_navigation.cpp has where the user can go.
#include "app/state/view/viewer.h"

#include "app/state/view/picture_request.h"
#include "app/state/view/view_edits.h"
#include "render/scene/scene_builder.h"

namespace opdiff {

Viewer::Viewer(Document& document, Messages& messages)
    : document_(document), messages_(messages), worker_(std::make_shared<LayoutWorker>()) {
  connect(&document, &Document::changed, this, &Viewer::adoptContents);
  connect(&document, &Document::failed, this, [this] { expected_.reset(); });
  connect(&job_, &Job::ranOutOfMemory, this, &Viewer::cancelLayout);
}

Viewer::~Viewer() = default;

bool Viewer::isCurrent() const {
  return scene_ && scene_->view.viewed.modules == viewed().modules && scene_->view.viewed.diff == viewed().diff;
}

DrawOptions Viewer::drawOptions(const Theme& theme) const {
  return {theme, state_.showsPorts, camera_.zoom(), selectedBoxes_, kNone, selectedLink_, markedBoxes_};
}

void Viewer::expect(const PictureFlags& flags) {
  if (viewed().isEmpty()) state_ = {flags.view.movedTo({kNone, kNone}), flags.arrangement, !flags.hidePorts};
  if (!flags.files.empty()) expected_ = flags;
  Q_EMIT stateChanged();
}

void Viewer::adoptContents() {
  if (contents().mapping) {
    carryOver(*contents().mapping);
  } else {
    history_.forgetLooks();
    // New files start afresh, at a size that suits them.
    state_ = {{.controlEdges = state_.view.controlEdges}, state_.arrangement, state_.showsPorts};
    if (viewed().isEmpty()) {
      setScene(nullptr);
      job_.cancel();
    } else {
      state_.view.graphs = viewed().entries();
      if (const std::optional<PictureFlags> flags = std::exchange(expected_, std::nullopt)) {
        const absl::StatusOr<ViewState> state = viewStateFor(*flags, viewed());
        state.ok() ? void(state_ = *state) : messages_.fail(state.status());
      }
      rebuild([this] { frameScene(); });
    }
  }
  if (contents().destination) {
    reveal(state_, viewed(), *contents().destination);
    rebuild([this] { frameScene(); });
  }
  isStateOfScene_ = false;
  findSelectedBoxes();
  Q_EMIT stateChanged();
}

void Viewer::carryOver(const NodeMapping& mapping) {
  Arrival arrival = [this] { frameScene(); };
  if (isStateOfScene_ && shown_.view == state_.view) {
    describeOpenBoxes(scene_->view, state_.view);
    std::ranges::copy(framesAround(selectedBox()), std::back_inserter(state_.view.openedCallers));
    arrival = holdPlace([&](NodeRef node) { return mapping.nextOf(node); });
  }
  state_ = carriedOver(state_, mapping, viewed());
  history_.carryOver([&](const ViewState& state) { return carriedOver(state, mapping, viewed()); });
  rebuild([this, arrival] {
    // From here on, what was open stays open as if the user had just opened it.
    shown_.view = state_.view = settledOptions();
    arrival();
  });
}

ViewOptions Viewer::settledOptions() const {
  ViewOptions options = state_.view;
  if (!isSettled()) return options;
  options.opened.insert(scene_->view.openedKeys.begin(), scene_->view.openedKeys.end());
  for (const Box& box : scene_->view.boxes) {
    if (namesBox(options.closedCallers, box)) options.closed.insert(box.key);
  }
  options.openedCallers = options.closedCallers = {};
  // Only an opening keeps a node of a hidden op in the picture.
  std::erase_if(options.openings, [&](const Opening& opening) {
    return !options.hiddenOps.contains(viewed().node(opening.node).op.view());
  });
  return options;
}

void Viewer::edit(const Change& change) {
  ViewState state = state_;
  change(state);
  Arrival arrival = [this] { frameScene(); };
  if (isCurrent()) arrival = holdPlace([](NodeRef node) { return node; });
  apply(std::move(state), std::move(arrival));
}

void Viewer::apply(ViewState state, Arrival arrival) {
  const bool needsScene = state.view != state_.view || state.arrangement != state_.arrangement;
  state_ = std::move(state);
  if (needsScene && !viewed().isEmpty() && sidesOf(state_.view.graphs) != 0) rebuild(std::move(arrival));
  findSelectedBoxes();
  Q_EMIT stateChanged();
}

void Viewer::rebuild(Arrival arrival) {
  const QString activity = tr("Laying out");
  const auto work = [job = &job_, activity, worker = worker_, viewed = viewed(),
                     state = state_](const std::stop_token& stop) {
    int reported = 0;
    LayoutJob layout{*worker, stop, [&](double done) {
                       const auto percent = static_cast<int>(100 * done);
                       if (std::exchange(reported, percent) != percent) job->report(stop, activity, percent);
                     }};
    return buildScene(buildView(viewed, state.view), state.arrangement, layout);
  };
  job_.start(activity, work, [this, arrival = std::move(arrival)](absl::StatusOr<Scene> scene) {
    if (!scene.ok()) return;  // only when it was cancelled
    shown_ = state_;
    if (!scene->notes.empty()) {
      std::vector<std::string> warnings = scene->notes;
      warnings.insert(warnings.end(), contents().warnings.begin(), contents().warnings.end());
      messages_.warn(warnings);
    }
    setScene(std::make_shared<const Scene>(*std::move(scene)));
    arrival();
  });
}

void Viewer::setScene(std::shared_ptr<const Scene> scene) {
  scene_ = std::move(scene);
  isStateOfScene_ = scene_ != nullptr;
  cameFrom_ = kNone;
  if (scene_) camera_.setSceneSize(scene_->width, scene_->height);
  findSelectedBoxes();
  Q_EMIT sceneChanged();
}

void Viewer::cancelLayout() {
  if (!job_.isBusy()) return;
  job_.cancel();
  if (isCurrent()) {
    state_ = shown_;
  } else {
    state_.view.graphs = {kNone, kNone};  // so that choosing any graph builds one
    messages_.note(tr("The layout was cancelled. Choose a graph to draw it."));
  }
  setScene(isCurrent() ? scene_ : nullptr);
  Q_EMIT stateChanged();
}

void Viewer::findSelectedBoxes() {
  selectedBoxes_.clear();
  markedBoxes_.clear();
  selectedLink_ = kNone;
  if (!isCurrent()) return;
  const View& view = scene_->view;
  const Selection& selection = state_.selection;
  if (state_.marked) markedBoxes_ = boxesOfNode(view, *state_.marked);
  if (selection.node) {
    selectedBoxes_ = boxesOfNode(view, *selection.node);
  } else if (selection.edge) {
    selectedLink_ = linkOfEdge(view, *selection.edge);
  } else if (const auto fold = std::ranges::find(view.boxes, selection.fold, &Box::key); fold != view.boxes.end()) {
    selectedBoxes_ = {static_cast<BoxId>(fold - view.boxes.begin())};
  }
}

void Viewer::frameScene() {
  camera_.frame(selectedBoxes_.empty() ? firstInterestOf(*scene_) : rectOf(*scene_, selectedBox()));
}

void Viewer::showSelection() {
  if (!selectedBoxes_.empty()) camera_.bringIntoView(rectOf(*scene_, selectedBox()).grownBy(24));
}

std::vector<NodeRef> Viewer::framesAround(BoxId box) const {
  std::vector<NodeRef> callers;
  const View& view = scene_->view;
  while (box != kNone && (box = view.levels[view.boxes[box].level].parent) != kNone) {
    callers.insert(callers.begin(), latestOf(view.boxes[box].nodes));
  }
  return callers;
}

Viewer::Arrival Viewer::holdInPlace(BoxKey key) {
  const Point pixel = camera_.toPixel(topOf(*scene_, key).value_or(Point{}));
  return [this, key, pixel] {
    const std::optional<Point> top = topOf(*scene_, key);
    top ? camera_.panBy(pixel - camera_.toPixel(*top)) : frameScene();
  };
}

Viewer::Arrival Viewer::holdPlace(const std::function<std::optional<NodeRef>(NodeRef)>& next) {
  if (camera_.isFitting()) return [this] { camera_.fit(); };
  // A focus that grows or shrinks is shown at the size that then suits it.
  if (camera_.isFraming() && state_.view.focus) return [this] { frameScene(); };
  const Rect visible = camera_.visibleArea();
  const bool showsSelection = selectedBox() != kNone && rectOf(*scene_, selectedBox()).overlaps(visible);
  const BoxId id = showsSelection ? selectedBox() : camera_.isFraming() ? kNone : centralBox(*scene_, visible);
  if (id == kNone) return [this] { frameScene(); };
  const Box& box = scene_->view.boxes[id];
  const bool isFold = box.kind == BoxKind::kFold;
  const std::optional<NodeRef> anchor =
      next(latestOf(isFold ? scene_->view.folds[box.fold].members.front() : box.nodes));
  const Point offset = rectOf(*scene_, id).centre() - visible.centre();
  return [this, anchor, offset, zoom = camera_.zoom()] {
    const BoxId held = anchor ? boxHolding(scene_->view, *anchor) : kNone;
    if (held != kNone) return camera_.lookAt(rectOf(*scene_, held).centre() - offset, zoom);
    frameScene();
    camera_.zoomTo(zoom);
  };
}

}  // namespace opdiff
