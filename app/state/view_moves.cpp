#include "app/state/view_moves.h"

#include <algorithm>

#include "core/view/navigation.h"

namespace opdiff {
namespace {

// A patch can be a whole inlined function, and opening it all would bury its result.
constexpr std::size_t kMostNodesOfPatch = 40;

bool calls(const Subject& subject, NodeRef caller, NodeRef node) {
  const NodeId own = subject.pairOf(caller)[node.side];
  return own != kNone &&
         std::ranges::count(subject.module(node.side).callees(own), subject.node(node).graph, &Callee::graph) > 0;
}

bool isOnShow(const ViewOptions& view, const Subject& subject, NodeRef node) {
  return std::ranges::any_of(kSides, [&](Side side) {
    const NodeRef own{side, subject.pairOf(node)[side]};
    if (own.node == kNone) return false;
    return subject.node(own).graph == view.graphs[side] ||
           std::ranges::any_of(view.openedCallers, [&](NodeRef caller) { return calls(subject, caller, own); });
  });
}

void moveToHomeOf(ViewState& state, const Subject& subject, NodeRef node) {
  moveToGraphs(state, subject, subject.graphsOf(node.side, subject.node(node).graph));
}

std::vector<NodeRef> pathToGraphs(const Subject& subject, const Sided<GraphId>& graphs) {
  const Side side = latestSide(sidesOf(graphs));
  return callPathTo(subject, side, graphs[side]);
}

}  // namespace

void moveToGraphs(ViewState& state, const Subject& subject, const Sided<GraphId>& graphs) {
  if (graphs != state.view.graphs) state.callPath = pathToGraphs(subject, graphs);
  state.view = state.view.movedTo(graphs);
  state.selection = {};
}

void reveal(ViewState& state, const Subject& subject, NodeRef node) {
  state.view.openedCallers.clear();
  if (!isOnShow(state.view, subject, node)) moveToHomeOf(state, subject, node);
  state.view.openings = {{node}};
  state.selection = {node};
}

void revealPatch(ViewState& state, const Subject& subject, std::span<const NodePair> patch) {
  const NodeRef result = latestOf(patch.front());
  reveal(state, subject, result);
  for (const NodePair& pair : patch.first(std::min(patch.size(), kMostNodesOfPatch)).subspan(1)) {
    state.view.openings.push_back({latestOf(pair)});
    for (const Side side : kSides) {
      if (pair[side] != kNone && calls(subject, result, {side, pair[side]})) state.view.openedCallers = {result};
    }
  }
}

void focusOn(ViewState& state, const Subject& subject, NodeRef node, Reach reach, int radius) {
  moveToHomeOf(state, subject, node);
  state.view.focus = state.selection.node = node;
  state.view.reach = reach;
  state.view.radius = radius;
}

absl::Status showPaths(ViewState& state, const Subject& subject, NodeRef one, NodeRef other) {
  if (!areJoined(subject, one, other)) {
    return absl::NotFoundError("No path leads from " + subject.node(one).name.str() + " to " +
                               subject.node(other).name.str() + ", or back.");
  }
  focusOn(state, subject, one, Reach::kBothWays, kUsualRadius);
  state.view.pathEnd = state.selection.node = other;
  state.marked.reset();
  return absl::OkStatus();
}

ViewState carriedOver(const ViewState& state, const Succession& succession, const Subject& next) {
  ViewState carried{.view = carriedOver(state.view, succession, next),
                    .arrangement = state.arrangement,
                    .showsPorts = state.showsPorts,
                    .marked = succession.nextOf(state.marked)};
  carried.callPath = pathToGraphs(next, carried.view.graphs);
  if (const std::optional<NodeRef> node = succession.nextOf(state.selection.node)) {
    if (!isOnShow(carried.view, next, *node)) moveToHomeOf(carried, next, *node);
    carried.view.openings.push_back({*node});
    carried.selection = {node};
  }
  return carried;
}

}  // namespace opdiff
