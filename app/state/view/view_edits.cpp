#include "app/state/view/view_edits.h"

#include <algorithm>

#include "core/view/navigate/common_home.h"
#include "core/view/navigate/shown_patch.h"

namespace opdiff {
namespace {

bool calls(const ViewedModules& viewed, NodeRef caller, NodeRef node) {
  const NodeId own = viewed.pairOf(caller)[node.side];
  return own != kNone &&
         std::ranges::count(viewed.module(node.side).callees(own), viewed.node(node).graph, &Callee::graph) > 0;
}

bool isOnShow(const ViewOptions& view, const ViewedModules& viewed, NodeRef node) {
  return std::ranges::any_of(kSides, [&](Side side) {
    const NodeRef own{side, viewed.pairOf(node)[side]};
    if (own.node == kNone) return false;
    return viewed.node(own).graph == view.graphs[side] ||
           std::ranges::any_of(view.openedCallers, [&](NodeRef caller) { return calls(viewed, caller, own); });
  });
}

void moveToHomeOf(ViewState& state, const ViewedModules& viewed, NodeRef node) {
  moveToGraphs(state, viewed, viewed.graphsOf(node.side, viewed.node(node).graph));
}

// What is open in the map, or around an isolated instance, means nothing elsewhere.
void leaveOwnPicture(ViewState& state) {
  if (isOverview(state.view.coverage) || state.view.isolation) state.view = state.view.movedTo(state.view.graphs);
  if (isOverview(state.view.coverage)) state.view.coverage = Coverage::kAuto;
}

}  // namespace

std::vector<NodeRef> pathToGraphs(const ViewedModules& viewed, const Sided<GraphId>& graphs) {
  const Side side = latestSide(sidesOf(graphs));
  return callPathTo(viewed, side, graphs[side]);
}

void moveToGraphs(ViewState& state, const ViewedModules& viewed, const Sided<GraphId>& graphs) {
  leaveOwnPicture(state);
  if (graphs != state.view.graphs) state.callPath = pathToGraphs(viewed, graphs);
  state.view = state.view.movedTo(graphs);
  state.selection = {};
}

void reveal(ViewState& state, const ViewedModules& viewed, NodeRef node) {
  leaveOwnPicture(state);
  state.view.openedCallers.clear();
  if (!isOnShow(state.view, viewed, node)) moveToHomeOf(state, viewed, node);
  state.view.openings = {{node}};
  state.selection = {node};
}

void revealTogether(ViewState& state, const ViewedModules& viewed, std::span<const NodePair> nodes,
                    std::span<const NodePair> patch) {
  nodes = nodes.first(std::min(nodes.size(), kMostNodesRevealed));
  CommonHome home = commonHomeOf(viewed, nodes, patch.first(std::min(patch.size(), kMostNodesRevealed)));
  leaveOwnPicture(state);
  if (home.graphs != state.view.graphs) moveToGraphs(state, viewed, home.graphs);
  state.view.openedCallers = std::move(home.callers);
  state.view.openings.clear();
  for (const NodePair& pair : nodes) state.view.openings.push_back({latestOf(pair)});
  state.selection = {latestOf(nodes.front())};
}

void revealPart(ViewState& state, const ViewedModules& viewed, PartId part) {
  if (state.view.coverage != Coverage::kMap || state.view.focus) moveToGraphs(state, viewed, viewed.entries());
  state.view.coverage = Coverage::kMap;
  const Outline& outline = *viewed.outline;
  for (PartId outer = outline.part(part).parent; outer != kNone && outer != kWholeModel;
       outer = outline.part(outer).parent) {
    state.view.closed.erase(outline.part(outer).key);
    state.view.opened.insert(outline.part(outer).key);
  }
  state.selection = {.fold = part == kWholeModel ? 0 : outline.part(part).key};
}

void focusOn(ViewState& state, const ViewedModules& viewed, NodeRef node, FocusDirection direction, int radius) {
  moveToHomeOf(state, viewed, node);
  state.view.focus = state.selection.node = node;
  state.view.direction = direction;
  state.view.radius = radius;
}

absl::Status showPaths(ViewState& state, const ViewedModules& viewed, NodeRef one, NodeRef other) {
  if (!areJoined(viewed, one, other)) {
    return absl::NotFoundError("No path leads from " + viewed.node(one).name.str() + " to " +
                               viewed.node(other).name.str() + ", or back.");
  }
  focusOn(state, viewed, one, FocusDirection::kBothWays, kUsualRadius);
  state.view.pathEnd = state.selection.node = other;
  state.marked.reset();
  return absl::OkStatus();
}

ViewState carriedOver(const ViewState& state, const NodeMapping& mapping, const ViewedModules& next) {
  ViewState carried{.view = carriedOver(state.view, mapping, next),
                    .arrangement = state.arrangement,
                    .showsPorts = state.showsPorts,
                    .marked = mapping.nextOf(state.marked)};
  carried.callPath = pathToGraphs(next, carried.view.graphs);
  if (const std::optional<NodeRef> node = mapping.nextOf(state.selection.node)) {
    if (!isOnShow(carried.view, next, *node)) moveToHomeOf(carried, next, *node);
    carried.view.openings.push_back({*node});
    carried.selection = {node};
  }
  return carried;
}

}  // namespace opdiff
