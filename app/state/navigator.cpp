#include "app/state/navigator.h"

#include "app/state/view/view_edits.h"
#include "core/view/navigate/drawn_nodes.h"
#include "core/view/navigate/shown_patch.h"

namespace opdiff {

ViewLocation Navigator::viewLocation() const {
  const Camera& camera = viewer_.camera();
  return {viewer_.state(), viewer_.isUpToDate() ? std::optional(camera.centre()) : std::nullopt, camera.zoom()};
}

PassLocation Navigator::passLocation() const {
  PassLocation location = locationOf(dump_.lists(), passes_.position());
  if (const auto& node = viewer_.state().selection.node)
    location.node = {*node, viewer_.viewed().node(*node).name.str()};
  return location;
}

void Navigator::remember() {
  if (sidesOf(viewer_.state().view.graphs) != 0) history_.add(viewLocation());
}

void Navigator::retrace(History::Direction direction) {
  const History::Location* next = history_.next(direction);
  if (next == nullptr) return;
  if (std::holds_alternative<PassLocation>(*next)) {
    const auto to = std::get<PassLocation>(history_.take(direction, passLocation()));
    if (const std::optional<PassPosition> position = positionOf(dump_.lists(), to)) passes_.choose(*position, to.node);
    return;
  }
  auto to = std::get<ViewLocation>(history_.take(direction, viewLocation()));
  // How things are drawn is no part of where the user was, but it moves them.
  const ViewState& now = viewer_.state();
  if (std::exchange(to.state.arrangement, now.arrangement) != now.arrangement) to.centre.reset();
  if (std::exchange(to.state.view.controlEdges, now.view.controlEdges) != now.view.controlEdges) to.centre.reset();
  if (std::exchange(to.state.view.tint, now.view.tint) != now.view.tint) to.centre.reset();
  if (std::exchange(to.state.view.edgeShapes, now.view.edgeShapes) != now.view.edgeShapes) to.centre.reset();
  to.state.view.coloring = now.view.coloring;
  to.state.showsPorts = now.showsPorts;
  to.state.marked = now.marked;
  const CameraMove move = to.centre ? lookAt(*to.centre, to.zoom) : frameScene;
  viewer_.apply(std::move(to.state), move, move);
}

void Navigator::navigate(const ViewEdit& edit) {
  ViewState state = viewer_.state();
  edit(state);
  if (state == viewer_.state()) return;
  remember();
  viewer_.apply(std::move(state), frameScene, showSelection);
}

void Navigator::goTo(BoxId box, Side side) {
  remember();
  boxes_.select(box, side);
  showSelection(viewer_.camera(), *viewer_.scene(), viewer_.selectedBox());
}

void Navigator::goTo(NodeRef node) {
  if (node != viewer_.state().selection.node) remember();
  show(node);
}

bool Navigator::drawsAll(std::span<const NodePair> nodes) const {
  return viewer_.isUpToDate() && viewer_.state().view.coverage != Coverage::kSummary &&
         DrawnNodes(viewer_.scene()->view).drawsAll(nodes);
}

void Navigator::show(NodeRef node) {
  const ViewState& now = viewer_.state();
  const ViewedModules& viewed = viewer_.viewed();
  const std::vector<NodePair> pair(1, viewed.pairOf(node));
  const std::vector<NodePair> own(1, oriented(node.side, node.node, NodeId{kNone}));
  ViewState state = now;
  if (!drawsAll(pair)) {
    const PatchRef patch = viewer_.loaded().patches[node.side][node.node];
    revealTogether(state, viewed, pair, patch.rewrite != kNone ? nodesOf(*viewed.diff, patch) : std::span(pair));
    // Whoever has entered a fusion stays there, though the partners of its nodes lie outside.
    if (state.view.graphs != now.view.graphs && drawsAll(own)) state = now;
  }
  state.selection = {node};
  const bool changesGraph = state.view.graphs != now.view.graphs;
  viewer_.apply(std::move(state), changesGraph ? frameScene : showSelection, showSelection);
}

void Navigator::goTo(PatchRef patch) {
  if (patch != viewer_.state().selection.patch) remember();
  show(patch);
}

void Navigator::show(PatchRef patch) {
  const auto [nodes, closedCallers] = shownPatchOf(viewer_.viewed(), nodesOf(*viewer_.viewed().diff, patch));
  ViewState state = viewer_.state();
  if (state.view.isolation || !drawsAll(nodes)) revealTogether(state, viewer_.viewed(), nodes, nodes);
  state.view.closedCallers = closedCallers;
  state.selection = {.node = latestOf(nodes.front()), .patch = patch};
  viewer_.applyInstance(std::move(state), patch);
}

void Navigator::leaveRewrite() {
  ViewState state = viewer_.state();
  state.selection.patch.reset();
  if (const std::optional<NodeRef> result = state.selection.node; result && state.view.isolation)
    reveal(state, viewer_.viewed(), *result);
  viewer_.apply(std::move(state));
}

void Navigator::showPart(PartId part) {
  navigate([&](ViewState& state) { revealPart(state, viewer_.viewed(), part); });
}

void Navigator::goTo(std::size_t list, const NodeInRow& target) {
  history_.add(passLocation());
  passes_.choose({list, target.row}, target.node);
}

void Navigator::goToRow(std::size_t row) {
  if (row == passes_.position().row) return;
  history_.add(passLocation());
  passes_.choose({passes_.position().list, row});
}

void Navigator::goToDivergence() {
  if (dump_.isOpen() && passes_.list().outcome.divergence) goToRow(passes_.list().outcome.divergence->row);
}

void Navigator::showGraphs(const Sided<GraphId>& graphs) {
  navigate([&](ViewState& state) { moveToGraphs(state, viewer_.viewed(), graphs); });
}

void Navigator::stepChange(int step) {
  const std::vector<NodeRef>& changes = viewer_.loaded().changes;
  if (changes.empty()) return;
  const ViewState& state = viewer_.state();
  if (state.selection.patch) return show(patchAfter(*viewer_.viewed().diff, *state.selection.patch, step));
  const auto isHere = [&](NodeRef node) { return viewer_.viewed().node(node).graph == state.view.graphs[node.side]; };
  const std::optional<std::size_t> index = viewer_.loaded().changeIndexOf(state.selection.node);
  // With no change selected, start in the graph on show if it has any.
  const std::size_t here = index.value_or(std::ranges::find_if(changes, isHere) - changes.begin());
  const NodeRef next = changes[(here + changes.size() + (index || step < 0 ? step : 0)) % changes.size()];
  if (!index || !isHere(next)) remember();
  show(next);
}

void Navigator::enterCallee(BoxId box, Side side) {
  if (!viewer_.isCurrent() || viewer_.scene()->view.boxes[box].kind == BoxKind::kFold) return;
  const ViewedModules& viewed = viewer_.viewed();
  const NodeRef caller = nodeOn(viewer_.scene()->view.boxes[box], side);
  const Module& module = viewed.module(caller.side);
  if (module.callees(caller.node).empty()) return;
  const Callee best = std::ranges::max(module.callees(caller.node), {}, [&](const Callee& callee) {
    return std::pair(viewed.changesInGraph(caller.side, callee.graph), module.graph(callee.graph).nodes.size());
  });
  std::vector<NodeRef> path = viewer_.state().callPath;
  std::ranges::copy(callersAround(viewer_.scene()->view, box), std::back_inserter(path));
  path.push_back(caller);
  navigate([&](ViewState& state) {
    moveToGraphs(state, viewed, viewed.graphsOf(caller.side, best.graph));
    state.callPath = path;
  });
}

void Navigator::returnTo(std::size_t caller) {
  navigate([&](ViewState& state) {
    std::vector<NodeRef> path = state.callPath;
    reveal(state, viewer_.viewed(), path[caller]);
    path.resize(caller);
    state.callPath = path;
  });
}

}  // namespace opdiff
