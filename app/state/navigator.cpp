// The part of Viewer that selects things, opens and closes them, and goes from one to another.
#include "app/state/view/view_edits.h"
#include "app/state/view/viewer.h"

namespace opdiff {
namespace {

constexpr double kPatchMargin = 30;

NodeRef nodeOn(const Box& box, Side side) {
  return box.nodes[side] != kNone ? NodeRef{side, box.nodes[side]} : latestOf(box.nodes);
}

}  // namespace

void Viewer::select(BoxId box, Side side) {
  if (!isCurrent()) return;
  state_.selection = {};
  cameFrom_ = kNone;
  if (box != kNone) {
    const Box& own = scene_->view.boxes[box];
    state_.selection = own.kind == BoxKind::kFold ? Selection{.fold = own.key} : Selection{nodeOn(own, side)};
  }
  findSelectedBoxes();
  // Of a node that is drawn several times, the one that was clicked leads.
  std::ranges::stable_partition(selectedBoxes_, [box](BoxId any) { return any == box; });
  Q_EMIT stateChanged();
}

void Viewer::selectLink(LinkId link, Side side) {
  if (!isCurrent()) return;
  const Link& own = scene_->view.links[link];
  if (own.edges[side] == kNone) side = otherSide(side);
  state_.selection = {.edge = EdgeRef{side, own.edges[side]}};
  findSelectedBoxes();
  selectedLink_ = link;
  Q_EMIT stateChanged();
}

void Viewer::remember() {
  if (sidesOf(state_.view.graphs) != 0) history_.add(lookHere());
}

History::Look Viewer::lookHere() const {
  return {state_, isSettled() ? std::optional(camera_.centre()) : std::nullopt, camera_.zoom()};
}

History::Trip Viewer::tripHere() const {
  const std::optional<NodeRef>& node = state_.selection.node;
  return makeTrip_(node ? std::optional(Destination{*node, viewed().node(*node).name.str()}) : std::nullopt);
}

void Viewer::setTripMaker(TripMaker maker) {
  makeTrip_ = std::move(maker);
  history_.forgetTrips();
}

void Viewer::revisit(History::Way way) {
  const History::Visit* next = history_.next(way);
  if (next == nullptr) return;
  if (std::holds_alternative<History::Trip>(*next)) return std::get<History::Trip>(history_.step(way, tripHere()))();
  auto visit = std::get<History::Look>(history_.step(way, lookHere()));
  // How things are drawn is no part of where the user was, but it moves them.
  const bool looksAlike =
      visit.state.arrangement == state_.arrangement && visit.state.view.controlEdges == state_.view.controlEdges;
  visit.state.arrangement = state_.arrangement;
  visit.state.view.controlEdges = state_.view.controlEdges;
  visit.state.showsPorts = state_.showsPorts;
  visit.state.marked = state_.marked;
  const Arrival arrival = [this, centre = looksAlike ? visit.centre : std::nullopt, zoom = visit.zoom] {
    centre ? camera_.lookAt(*centre, zoom) : frameScene();
  };
  apply(std::move(visit.state), arrival);
  if (isSettled()) arrival();
}

void Viewer::travel(const Change& change) {
  ViewState state = state_;
  change(state);
  if (state == state_) return;
  remember();
  apply(std::move(state), [this] { frameScene(); });
  if (isSettled()) showSelection();
}

void Viewer::goTo(BoxId box, Side side) {
  remember();
  select(box, side);
  showSelection();
}

void Viewer::goTo(NodeRef node) {
  if (node != state_.selection.node) remember();
  show(node);
}

void Viewer::show(NodeRef node) {
  ViewState state = state_;
  if (isSettled() && !boxesOfNode(scene_->view, node).empty()) {
    state.selection = {node};
  } else {
    reveal(state, viewed(), node);
  }
  const bool changesGraph = state.view.graphs != state_.view.graphs;
  apply(std::move(state), [this, changesGraph] { changesGraph ? frameScene() : showSelection(); });
  if (isSettled()) showSelection();
}

void Viewer::goTo(PatchRef patch) {
  const std::vector<NodePair>& nodes = viewed().diff->rewrites()[patch.rewrite].patches[patch.patch];
  ViewState state = state_;
  revealPatch(state, viewed(), nodes);
  const std::vector<Opening> members = state.view.openings;
  const auto isDrawn = [&](const Opening& member) { return !boxesOfNode(scene_->view, member.node).empty(); };
  if (isSettled() && std::ranges::all_of(members, isDrawn)) {
    state.view = state_.view;
    state.callPath = state_.callPath;
  }
  const Arrival arrival = [this, members] {
    if (selectedBoxes_.empty()) return frameScene();
    std::vector<BoxId> boxes{selectedBox()};
    for (const Opening& member : members) {
      // A chip may be drawn all over the picture.
      const std::vector<BoxId> own = boxesOfNode(scene_->view, member.node);
      if (own.size() <= 2) std::ranges::copy(own, std::back_inserter(boxes));
    }
    camera_.centreOn(boundsOf(*scene_, boxes).grownBy(kPatchMargin), rectOf(*scene_, selectedBox()));
  };
  if (state != state_) remember();
  apply(std::move(state), arrival);
  if (isSettled()) arrival();
}

void Viewer::stepSelection(Heading direction) {
  const BoxId from = selectedBox();
  if (from == kNone) return;
  const std::optional<NodeRef>& node = state_.selection.node;
  const SideMask sides = scene_->view.boxes[from].sides;
  const Side side = node && includes(sides, node->side) ? node->side : latestSide(sides);
  const BoxId to = boxTowards(*scene_, side, from, direction, cameFrom_);
  if (to == kNone) return;
  const BoxId cameFrom = direction == Heading::kUp || direction == Heading::kDown ? from : cameFrom_;
  select(to, side);
  cameFrom_ = cameFrom;
  showSelection();
}

std::optional<std::size_t> Viewer::changeIndex() const {
  if (!state_.selection.node) return std::nullopt;
  const std::vector<NodeRef>& changes = contents().changes;
  const auto found = std::ranges::find(changes, latestOf(viewed().pairOf(*state_.selection.node)));
  return found == changes.end() ? std::nullopt : std::optional<std::size_t>(found - changes.begin());
}

void Viewer::stepChange(int step) {
  const std::vector<NodeRef>& changes = contents().changes;
  if (changes.empty()) return;
  const auto isHere = [&](NodeRef node) { return viewed().node(node).graph == state_.view.graphs[node.side]; };
  const std::optional<std::size_t> index = changeIndex();
  // With no change selected, start in the graph on show if it has any.
  const std::size_t here = index.value_or(std::ranges::find_if(changes, isHere) - changes.begin());
  const NodeRef next = changes[(here + changes.size() + (index || step < 0 ? step : 0)) % changes.size()];
  if (!index || !isHere(next)) remember();
  show(next);
}

void Viewer::enterCallee(BoxId box, Side side) {
  if (!isCurrent() || scene_->view.boxes[box].kind == BoxKind::kFold) return;
  const NodeRef caller = nodeOn(scene_->view.boxes[box], side);
  const Module& module = viewed().module(caller.side);
  if (module.callees(caller.node).empty()) return;
  const Callee best = std::ranges::max(module.callees(caller.node), {}, [&](const Callee& callee) {
    return std::pair(viewed().changesInGraph(caller.side, callee.graph), module.graph(callee.graph).nodes.size());
  });
  std::vector<NodeRef> path = state_.callPath;
  std::ranges::copy(framesAround(box), std::back_inserter(path));
  path.push_back(caller);
  travel([&](ViewState& state) {
    moveToGraphs(state, viewed(), viewed().graphsOf(caller.side, best.graph));
    state.callPath = path;
  });
}

void Viewer::returnTo(std::size_t caller) {
  travel([&](ViewState& state) {
    std::vector<NodeRef> path = state.callPath;
    reveal(state, viewed(), path[caller]);
    path.resize(caller);
    state.callPath = path;
  });
}

void Viewer::toggle(BoxId box) {
  if (!isCurrent()) return;
  const Box& own = scene_->view.boxes[box];
  ViewState state = state_;
  state.view = settledOptions();
  (own.isOpen ? state.view.opened : state.view.closed).erase(own.key);
  (own.isOpen ? state.view.closed : state.view.opened).insert(own.key);
  apply(std::move(state), holdInPlace(own.key));
}

void Viewer::closeAround(BoxId box) {
  if (!isCurrent()) return;
  const Box& own = scene_->view.boxes[box];
  if (own.unfoldedFrom == 0) {
    const BoxId frame = scene_->view.levels[own.level].parent;
    if (frame == kNone) return;
    select(frame, kAfter);
    return toggle(frame);
  }
  ViewState state = state_;
  state.view = settledOptions();
  state.view.openings.clear();
  state.view.opened.erase(own.unfoldedFrom);
  state.selection = {.fold = own.unfoldedFrom};
  apply(std::move(state), holdInPlace(own.unfoldedFrom));
}

}  // namespace opdiff
