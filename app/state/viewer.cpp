#include "app/state/viewer.h"

#include "app/state/picture_request.h"
#include "app/state/scene_search.h"
#include "core/base/status.h"
#include "render/export/export.h"
#include "render/scene/scene_builder.h"

namespace opdiff {
namespace {

// Where a node of the old contents is in the new, which may have it on the other side.
std::optional<NodeRef> carriedOver(const std::optional<NodeRef>& node, const Subject& from, const Subject& to) {
  if (!node) return std::nullopt;
  for (const Side side : {node->side, otherSide(node->side)}) {
    if (to.modules[side] == from.modules[node->side]) return NodeRef{side, node->node};
  }
  return std::nullopt;
}

bool hasSameModules(const Subject& a, const Subject& b) { return std::ranges::is_permutation(a.modules, b.modules); }

}  // namespace

Viewer::Viewer(Document& document) : document_(document), worker_(std::make_shared<LayoutWorker>()) {
  connect(&document, &Document::changed, this, &Viewer::adoptContents);
  connect(&document, &Document::failed, this, [this] { request_.reset(); });
}

Viewer::~Viewer() = default;

bool Viewer::isCurrent() const {
  return scene_ && scene_->view.subject.modules == contents().subject.modules &&
         scene_->view.subject.diff == contents().subject.diff;
}

DrawOptions Viewer::drawOptions() const {
  return {themeFor(state_.palette), state_.showsPorts, camera_.zoom(), selectedBoxes_};
}

void Viewer::openRequest(const PictureFlags& flags) {
  state_ = {.view = {.coverage = flags.coverage, .controlEdges = !flags.hideControlEdges},
            .arrangement = flags.arrangement,
            .palette = flags.palette,
            .showsPorts = !flags.hidePorts};
  document_.setOptions(flags.diff);
  Q_EMIT stateChanged();
  if (flags.files.empty()) return;
  request_ = flags;
  document_.open(flags.files[0], flags.files.size() > 1 ? flags.files[1] : "");
}

void Viewer::adoptContents() {
  const Subject& subject = contents().subject;
  // Swapping sides or comparing another way keeps the user's place. New files start afresh, at a size that suits them.
  const bool keepsPlace = isCurrent() || (scene_ && hasSameModules(scene_->view.subject, subject));
  const ViewState old = keepsPlace ? shown_ : state_;
  state_.view = {.graphs = subject.entries(), .controlEdges = state_.view.controlEdges};
  state_.selectedFold = 0;
  if (keepsPlace) {
    const Subject& previous = scene_->view.subject;
    const std::optional<NodeRef> graph = carriedOver(latestOf(old.view.graphs), previous, subject);
    state_.view.graphs = subject.graphsOf(graph->side, graph->node);
    state_.view.coverage = old.view.coverage;
    state_.view.reveal = state_.selectedNode = carriedOver(state_.selectedNode, previous, subject);
  } else {
    state_.selectedNode.reset();
  }
  if (const std::optional<PictureFlags> request = std::exchange(request_, std::nullopt)) {
    const absl::StatusOr<ViewOptions> options = viewOptionsFor(*request, subject);
    if (options.ok()) state_.view = *options;
    if (!options.ok()) Q_EMIT failed(QString::fromStdString(messageOf(options.status())));
    state_.selectedNode = state_.view.focus;
  }
  history_.clear();
  rebuild([this] { frameScene(); });
  Q_EMIT stateChanged();
}

void Viewer::edit(const std::function<void(ViewState&)>& change) {
  ViewState state = state_;
  change(state);
  apply(std::move(state), [this] { frameScene(); });
}

void Viewer::apply(ViewState state, Arrival arrival) {
  const bool needsScene = state.view != state_.view || state.arrangement != state_.arrangement;
  state_ = std::move(state);
  if (needsScene && !contents().subject.isEmpty()) rebuild(std::move(arrival));
  findSelectedBoxes();
  Q_EMIT stateChanged();
}

void Viewer::rebuild(Arrival arrival) {
  const QString activity = tr("Laying out");
  const auto work = [job = &layoutJob_, activity, worker = worker_, subject = contents().subject,
                     state = state_](const std::stop_token& stop) {
    int reported = 0;
    LayoutJob layout{*worker, stop, [&](double done) {
                       const auto percent = static_cast<int>(100 * done);
                       if (std::exchange(reported, percent) != percent) job->report(stop, activity, percent);
                     }};
    return buildScene(buildView(subject, state.view), state.arrangement, layout);
  };
  layoutJob_.start(activity, work, [this, arrival = std::move(arrival)](absl::StatusOr<Scene> scene) {
    if (!scene.ok()) return;  // only when it was cancelled
    scene_ = std::make_shared<const Scene>(*std::move(scene));
    shown_ = state_;
    camera_.setSceneSize(scene_->width, scene_->height);
    findSelectedBoxes();
    Q_EMIT sceneChanged();
    arrival();
  });
}

void Viewer::cancelLayout() {
  if (layoutJob_.activity().isEmpty()) return;
  layoutJob_.cancel();
  if (isCurrent()) {
    state_.view = shown_.view;
    state_.arrangement = shown_.arrangement;
  } else {
    scene_.reset();
    state_.view.graphs = {kNone, kNone};  // so that choosing any graph builds one
    Q_EMIT sceneChanged();
  }
  Q_EMIT stateChanged();
}

void Viewer::findSelectedBoxes() {
  selectedBoxes_.clear();
  if (!isCurrent()) return;
  const std::vector<Box>& boxes = scene_->view.boxes;
  if (state_.selectedNode) {
    selectedBoxes_ = boxesOfNode(scene_->view, *state_.selectedNode);
  } else if (const auto fold = std::ranges::find(boxes, state_.selectedFold, &Box::key); fold != boxes.end()) {
    selectedBoxes_ = {static_cast<BoxId>(fold - boxes.begin())};
  }
}

void Viewer::frameScene() {
  camera_.frame(selectedBoxes_.empty() ? firstInterestOf(*scene_) : rectOf(*scene_, selectedBox()));
}

void Viewer::showSelection() {
  if (!selectedBoxes_.empty()) camera_.bringIntoView(rectOf(*scene_, selectedBox()).grownBy(24));
}

void Viewer::select(BoxId id, Side side) {
  if (!isCurrent()) return;
  state_.selectedNode.reset();
  state_.selectedFold = 0;
  if (id != kNone) {
    const Box& box = scene_->view.boxes[id];
    if (box.kind == BoxKind::kFold) state_.selectedFold = box.key;
    if (box.kind != BoxKind::kFold)
      state_.selectedNode = box.nodes[side] != kNone ? NodeRef{side, box.nodes[side]} : latestOf(box.nodes);
  }
  findSelectedBoxes();
  // Of a node that is drawn several times, the one that was clicked leads.
  std::ranges::stable_partition(selectedBoxes_, [id](BoxId box) { return box == id; });
  Q_EMIT stateChanged();
}

void Viewer::goTo(BoxId box, Side side) {
  select(box, side);
  showSelection();
}

void Viewer::goTo(NodeRef node) {
  ViewState state = state_;
  state.selectedNode = node;
  state.selectedFold = 0;
  const bool isSettled = isCurrent() && layoutJob_.activity().isEmpty();
  if (isSettled && !boxesOfNode(scene_->view, node).empty()) {
    apply(std::move(state), {});
    showSelection();
    return;
  }
  const GraphId home = contents().subject.node(node).graph;
  const bool changesGraph = home != state.view.graphs[node.side];
  if (changesGraph) {
    history_.push_back(state_);
    state.view = {contents().subject.graphsOf(node.side, home), state.view.coverage};
    state.view.controlEdges = state_.view.controlEdges;
  }
  state.view.reveal = node;
  apply(std::move(state), [this, changesGraph] { changesGraph ? frameScene() : showSelection(); });
}

std::optional<std::size_t> Viewer::changeIndex() const {
  if (!state_.selectedNode) return std::nullopt;
  const std::vector<NodeRef>& changes = contents().changes;
  const auto found = std::ranges::find(changes, latestOf(contents().subject.pairOf(*state_.selectedNode)));
  return found == changes.end() ? std::nullopt : std::optional<std::size_t>(found - changes.begin());
}

void Viewer::stepChange(int step) {
  const std::vector<NodeRef>& changes = contents().changes;
  if (changes.empty()) return;
  std::size_t next = 0;
  if (const std::optional<std::size_t> index = changeIndex()) {
    next = *index + changes.size() + step;
  } else {
    // Start in the graph on show, if it has changes.
    const auto isHere = [&](NodeRef node) {
      return contents().subject.node(node).graph == state_.view.graphs[node.side];
    };
    next = std::ranges::find_if(changes, isHere) - changes.begin() + (step < 0 ? changes.size() - 1 : 0);
  }
  goTo(changes[next % changes.size()]);
}

void Viewer::showGraphs(const Sided<GraphId>& graphs) {
  if (graphs == state_.view.graphs) return;
  if (sidesOf(state_.view.graphs) != 0) history_.push_back(state_);
  edit([&](ViewState& state) {
    state.view = {.graphs = graphs, .coverage = state.view.coverage, .controlEdges = state.view.controlEdges};
    state.selectedNode.reset();
    state.selectedFold = 0;
  });
}

void Viewer::enterCallee(BoxId box, Side side) {
  if (!isCurrent() || scene_->view.boxes[box].kind == BoxKind::kFold) return;
  const NodePair& nodes = scene_->view.boxes[box].nodes;
  const NodeRef caller = nodes[side] != kNone ? NodeRef{side, nodes[side]} : latestOf(nodes);
  const Subject& subject = contents().subject;
  const std::span<const Callee> callees = subject.module(caller.side).callees(caller.node);
  if (callees.empty()) return;
  const Callee& best = *std::ranges::max_element(callees, {}, [&](const Callee& callee) {
    return std::pair(subject.diff ? subject.diff->changesInside(caller.side, callee.graph) : 0,
                     subject.module(caller.side).graph(callee.graph).nodes.size());
  });
  showGraphs(subject.graphsOf(caller.side, best.graph));
}

void Viewer::focusOnSelection() {
  if (!state_.selectedNode) return;
  history_.push_back(state_);
  edit([this](ViewState& state) {
    const NodeRef node = *state.selectedNode;
    const int radius = state.view.focus == node ? state.view.radius + 1 : ViewOptions().radius;
    state.view = {.graphs = contents().subject.graphsOf(node.side, contents().subject.node(node).graph),
                  .coverage = state.view.coverage,
                  .focus = node,
                  .radius = radius,
                  .controlEdges = state.view.controlEdges};
  });
}

void Viewer::goBack() {
  if (history_.empty()) return;
  const ViewState earlier = std::move(history_.back());
  history_.pop_back();
  edit([&](ViewState& state) {
    const bool controlEdges = state.view.controlEdges;
    state.view = earlier.view;
    state.view.controlEdges = controlEdges;
    state.selectedNode = earlier.selectedNode;
    state.selectedFold = earlier.selectedFold;
  });
}

Viewer::Arrival Viewer::holdInPlace(BoxKey key) {
  const Point pixel = camera_.toPixel(topOf(*scene_, key).value_or(Point{}));
  return [this, key, pixel] {
    const std::optional<Point> top = topOf(*scene_, key);
    top ? camera_.panBy(pixel - camera_.toPixel(*top)) : frameScene();
  };
}

void Viewer::toggle(BoxId id) {
  if (!isCurrent()) return;
  const Box& box = scene_->view.boxes[id];
  ViewState state = state_;
  (box.isOpen ? state.view.opened : state.view.closed).erase(box.key);
  (box.isOpen ? state.view.closed : state.view.opened).insert(box.key);
  apply(std::move(state), holdInPlace(box.key));
}

void Viewer::closeAround(BoxId id) {
  if (!isCurrent()) return;
  const Box& box = scene_->view.boxes[id];
  if (box.unfoldedFrom == 0) {
    if (const BoxId frame = scene_->view.levels[box.level].parent; frame != kNone) toggle(frame);
    return;
  }
  ViewState state = state_;
  // The folds that were opened to reveal a node stay open, but for this one.
  for (const Box& any : scene_->view.boxes) state.view.opened.insert(any.unfoldedFrom);
  state.view.reveal.reset();
  state.view.opened.erase(box.unfoldedFrom);
  state.selectedNode.reset();
  state.selectedFold = box.unfoldedFrom;
  apply(std::move(state), holdInPlace(box.unfoldedFrom));
}

void Viewer::exportTo(const std::filesystem::path& path) {
  if (!scene_) return;
  const ExportOptions options{{themeFor(state_.palette), state_.showsPorts}};
  const auto work = [scene = scene_, options, path](const std::stop_token& stop) {
    return exportScene(*scene, options, path, stop);
  };
  exportJob_.start(tr("Exporting"), work, [this, path](const absl::Status& status) {
    if (status.ok()) Q_EMIT exported(QString::fromStdString(path.string()));
    if (!status.ok()) Q_EMIT failed(QString::fromStdString(messageOf(status)));
  });
}

}  // namespace opdiff
