#include "app/state/view/viewer.h"

#include "app/state/view/instance_picture.h"
#include "app/state/view/picture_request.h"
#include "app/state/view/view_edits.h"
#include "render/scene/scene_builder.h"

namespace opdiff {
namespace {

// The summary shows no nodes, so a state that points at any is one of the graph.
void leaveSummaryIfPointing(ViewState& state) {
  ViewOptions& view = state.view;
  if (view.coverage != Coverage::kSummary || (state.selection == Selection() && !view.focus)) return;
  view.coverage = Coverage::kAuto;
  if (state.selection.node && view.openings.empty()) view.openings = {{*state.selection.node}};
}

}  // namespace

Viewer::Viewer(const Document& document, Messages& messages)
    : document_(document), messages_(messages), worker_(std::make_shared<LayoutWorker>()) {}

bool Viewer::isCurrent() const {
  return scene_ && scene_->view.viewed.modules == viewed().modules && scene_->view.viewed.diff == viewed().diff;
}

std::optional<PartId> Viewer::selectedPart() const {
  if (state_.selection.fold == 0) return std::nullopt;
  const std::span<const Part> parts = viewed().outline->parts();
  const auto found = std::ranges::find(parts, state_.selection.fold, &Part::key);
  return found == parts.end() ? std::nullopt : std::optional(static_cast<PartId>(found - parts.begin()));
}

DrawOptions Viewer::drawOptions(const Theme& theme) const {
  return {theme, state_.showsPorts, camera_.zoom(),     highlights_.selected,
          kNone, highlights_.edge,  highlights_.marked, highlights_.ringed};
}

void Viewer::followDocument(const std::optional<PictureFlags>& flags) {
  costs_ = {};
  if (loaded().mapping) {
    carryOver(*loaded().mapping);
  } else {
    // New files start afresh, at a size that suits them.
    state_ = {{.controlEdges = state_.view.controlEdges,
               .tint = state_.view.tint,
               .coloring = state_.view.coloring,
               .edgeShapes = state_.view.edgeShapes},
              state_.arrangement,
              state_.showsPorts};
    if (viewed().isEmpty()) {
      setScene(nullptr);
      job_.cancel();
    } else {
      startAs(flags);
      rebuild(frameScene);
    }
  }
  if (loaded().destination) {
    reveal(state_, viewed(), *loaded().destination);
    rebuild(frameScene);
  }
  isStateOfScene_ = false;
  findHighlights();
  Q_EMIT stateChanged();
}

void Viewer::startAs(const std::optional<PictureFlags>& flags) {
  state_.view.graphs = viewed().entries();
  const absl::StatusOr<ViewState> state = flags ? viewStateFor(*flags, viewed()) : state_;
  state.ok() ? void(state_ = *state) : messages_.fail(state.status());
  ViewOptions& view = state_.view;
  const bool isGraphAsked = flags && state.ok() && asksForGraph(*flags);
  if (!isGraphAsked) view.graphs = loaded().firstGraphs();
  if (!isGraphAsked && view.coverage == Coverage::kAuto && loaded().opensOnSummary) view.coverage = Coverage::kSummary;
  leaveSummaryIfPointing(state_);
}

void Viewer::followCosts(SidedCosts costs) {
  costs_ = std::move(costs);
  retint();
}

void Viewer::retint() {
  if (!state_.view.tint || !isUpToDate() || scene_->view.viewed.costs == costs_) return;
  rebuild(holdPlace(camera_, *scene_, selectedBox(), state_.view.focus.has_value(), nullptr));
}

void Viewer::carryOver(const NodeMapping& mapping) {
  CameraMove move = frameScene;
  if (isStateOfScene_ && shown_.view == state_.view) {
    describeOpenBoxes(scene_->view, state_.view);
    std::ranges::copy(callersAround(scene_->view, selectedBox()), std::back_inserter(state_.view.openedCallers));
    move = holdPlace(camera_, *scene_, selectedBox(), state_.view.focus.has_value(), &mapping);
  }
  state_ = carriedOver(state_, mapping, viewed());
  rebuild([this, move](Camera& camera, const Scene& scene, BoxId selected) {
    // From here on, what was open stays open as if the user had just opened it.
    shown_.view = state_.view = optionsByKey();
    move(camera, scene, selected);
  });
}

ViewOptions Viewer::optionsByKey() const {
  ViewOptions options = state_.view;
  if (!isUpToDate()) return options;
  options.opened.insert(scene_->view.openedKeys.begin(), scene_->view.openedKeys.end());
  options.dissolved.insert(scene_->view.dissolvedKeys.begin(), scene_->view.dissolvedKeys.end());
  for (const ViewBox& box : scene_->view.boxes) {
    if (namesBox(options.closedCallers, box)) options.closed.insert(box.key);
  }
  options.openedCallers = options.closedCallers = {};
  // Only an opening keeps a node of a hidden op in the picture.
  std::erase_if(options.openings, [&](const Opening& opening) {
    return !options.hiddenOps.contains(viewed().node(opening.node).op.view());
  });
  return options;
}

void Viewer::edit(const ViewEdit& edit) {
  ViewState state = state_;
  edit(state);
  const bool hasFocus = state_.view.focus.has_value();
  apply(std::move(state), isCurrent() ? holdPlace(camera_, *scene_, selectedBox(), hasFocus, nullptr) : frameScene);
}

void Viewer::apply(ViewState state, CameraMove afterLayout, const CameraMove& atOnce) {
  leaveSummaryIfPointing(state);
  const bool needsScene = state.view != state_.view || state.arrangement != state_.arrangement;
  state_ = std::move(state);
  if (needsScene && !viewed().isEmpty() && sidesOf(state_.view.graphs) != 0) rebuild(std::move(afterLayout));
  findHighlights();
  Q_EMIT stateChanged();
  if (atOnce && isUpToDate()) atOnce(camera_, *scene_, selectedBox());
}

void Viewer::select(BoxId box, Side side, ViewEdgeId edge) {
  if (!isCurrent()) return;
  state_.selection = selectionOf(scene_->view, box, edge, side);
  findHighlights();
  // Of a node or an edge that is drawn several times, the one that was clicked leads.
  std::ranges::stable_partition(highlights_.selected, [box](BoxId any) { return any == box; });
  highlights_.edge = edge;
  if (box != kNone) levelPartner(camera_, *scene_, box, side);
  Q_EMIT stateChanged();
}

// `work` gets copies of the modules and the state, and returns a StatusOr.
template <typename Work, typename Finish>
void Viewer::startLayout(Work work, Finish finish) {
  const QString activity = tr("Laying out");
  ViewedModules costed = viewed();
  costed.costs = costs_;
  const auto run = [job = &job_, activity, work, worker = worker_, viewed = std::move(costed),
                    state = state_](const std::stop_token& stop) {
    int reported = 0;
    LayoutJob layout{*worker, stop, [&](double done) {
                       const auto percent = static_cast<int>(100 * done);
                       if (std::exchange(reported, percent) != percent) job->report(stop, activity, percent);
                     }};
    return work(viewed, state, layout);
  };
  job_.start(activity, run, [finish = std::move(finish)](auto result) {
    // It fails only when it was cancelled.
    if (result.ok()) finish(*std::move(result));
  });
}

void Viewer::layOut(std::function<void(std::shared_ptr<const Scene>)> finish) {
  const auto work = [](const ViewedModules& viewed, const ViewState& state, LayoutJob& job) {
    return buildScene(buildView(viewed, state.view), state.arrangement, job);
  };
  startLayout(work,
              [finish = std::move(finish)](Scene scene) { finish(std::make_shared<const Scene>(std::move(scene))); });
}

void Viewer::rebuild(CameraMove move) {
  layOut([this, move = std::move(move)](std::shared_ptr<const Scene> scene) { adopt(std::move(scene), move); });
}

void Viewer::applyInstance(ViewState state, PatchRef patch) {
  leaveSummaryIfPointing(state);
  const bool needsScene = state.view != state_.view || !isUpToDate();
  state_ = std::move(state);
  if (needsScene) layOut([this, patch](const std::shared_ptr<const Scene>& scene) { fitInstance(scene, patch); });
  findHighlights();
  Q_EMIT stateChanged();
  if (!needsScene) fitInstance(scene_, patch);
}

void Viewer::fitInstance(const std::shared_ptr<const Scene>& inPlace, PatchRef patch) {
  // Its surroundings are worth a little size.
  constexpr double kLeastGain = 1.1;
  const Point room = roomGauge_();
  const double zoom = zoomOfInstance(*inPlace, patch, room);
  if (zoom >= kLegibleZoom) return adopt(inPlace, framePatch(patch));
  const auto work = [patch, room](const ViewedModules& viewed, const ViewState& state, LayoutJob& job) {
    return isolateInstance(viewed, state, patch, room, job);
  };
  startLayout(work, [this, inPlace, patch, zoom](InstancePicture alone) {
    if (alone.zoom < std::min(kLegibleZoom, kLeastGain * zoom)) return adopt(inPlace, framePatch(patch));
    if (alone.options.graphs != state_.view.graphs) state_.callPath = pathToGraphs(viewed(), alone.options.graphs);
    state_.view = std::move(alone.options);
    adopt(std::make_shared<const Scene>(std::move(alone.scene)), framePatch(patch));
    Q_EMIT stateChanged();
  });
}

void Viewer::adopt(std::shared_ptr<const Scene> scene, const CameraMove& move) {
  shown_ = state_;
  if (scene != scene_) {
    document_.warn(scene->notes);
    setScene(std::move(scene));
  }
  move(camera_, *scene_, selectedBox());
  retint();
}

void Viewer::setScene(std::shared_ptr<const Scene> scene) {
  scene_ = std::move(scene);
  isStateOfScene_ = scene_ != nullptr;
  if (scene_) camera_.setSceneSize(scene_->width, scene_->height);
  findHighlights();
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

}  // namespace opdiff
