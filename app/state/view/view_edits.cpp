#include "app/state/view/view_edits.h"

#include <algorithm>
#include <set>

#include "core/view/navigate/navigation.h"

namespace opdiff {
namespace {

// A patch can be a whole model. Past this many, its nodes stay in their folds.
constexpr std::size_t kMostNodesRevealed = 1000;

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

std::vector<NodeRef> pathToGraphs(const ViewedModules& viewed, const Sided<GraphId>& graphs) {
  const Side side = latestSide(sidesOf(graphs));
  return callPathTo(viewed, side, graphs[side]);
}

// The map draws no nodes, and what is open in it means nothing elsewhere.
void leaveMap(ViewState& state) {
  if (!isOverview(state.view.coverage)) return;
  state.view = state.view.movedTo(state.view.graphs);
  state.view.coverage = Coverage::kAuto;
}

// From the top down to a graph. Each caller lies in the graph of the same index, and leads to the next.
struct WayIn {
  std::vector<Sided<GraphId>> graphs;
  std::vector<NodeRef> callers;
};

WayIn wayInto(const ViewedModules& viewed, Side side, GraphId graph, std::span<const NodePair> patch) {
  const Module& module = viewed.module(side);
  std::vector<NodeRef> inPatch;
  GraphId top = graph;
  for (std::set<GraphId> passed{top};;) {
    const auto caller = std::ranges::find_if(patch, [&](const NodePair& pair) {
      return pair[side] != kNone && std::ranges::count(module.callees(pair[side]), top, &Callee::graph) > 0;
    });
    if (caller == patch.end() || !passed.insert(module.node((*caller)[side]).graph).second) break;
    inPatch.push_back({side, (*caller)[side]});
    top = viewed.node(inPatch.back()).graph;
  }
  WayIn way{.callers = callPathTo(viewed, side, top)};
  way.callers.insert(way.callers.end(), inPatch.rbegin(), inPatch.rend());
  for (const NodeRef caller : way.callers) way.graphs.push_back(viewed.graphsOf(side, viewed.node(caller).graph));
  way.graphs.push_back(viewed.graphsOf(side, graph));
  return way;
}

// One for each graph that holds some of the nodes, the first node's first.
std::vector<WayIn> waysInto(const ViewedModules& viewed, std::span<const NodePair> nodes,
                            std::span<const NodePair> patch) {
  std::vector<WayIn> ways;
  std::set<std::pair<Side, GraphId>> known;
  for (const NodePair& pair : nodes) {
    for (const Side side : {kAfter, kBefore}) {
      if (pair[side] == kNone) continue;
      const GraphId graph = viewed.node({side, pair[side]}).graph;
      if (known.emplace(side, graph).second) ways.push_back(wayInto(viewed, side, graph, patch));
    }
  }
  return ways;
}

}  // namespace

void moveToGraphs(ViewState& state, const ViewedModules& viewed, const Sided<GraphId>& graphs) {
  leaveMap(state);
  if (graphs != state.view.graphs) state.callPath = pathToGraphs(viewed, graphs);
  state.view = state.view.movedTo(graphs);
  state.selection = {};
}

void reveal(ViewState& state, const ViewedModules& viewed, NodeRef node) {
  leaveMap(state);
  state.view.openedCallers.clear();
  if (!isOnShow(state.view, viewed, node)) moveToHomeOf(state, viewed, node);
  state.view.openings = {{node}};
  state.selection = {node};
}

void revealTogether(ViewState& state, const ViewedModules& viewed, std::span<const NodePair> nodes,
                    std::span<const NodePair> patch) {
  nodes = nodes.first(std::min(nodes.size(), kMostNodesRevealed));
  const std::vector<WayIn> ways = waysInto(viewed, nodes, patch.first(std::min(patch.size(), kMostNodesRevealed)));
  const std::vector<Sided<GraphId>>& around = ways.front().graphs;
  const auto common = std::find_if(around.rbegin(), around.rend(), [&](const Sided<GraphId>& graphs) {
    return std::ranges::all_of(ways, [&](const WayIn& way) { return std::ranges::count(way.graphs, graphs) > 0; });
  });
  const Sided<GraphId> home = common != around.rend() ? *common : around.back();

  leaveMap(state);
  if (home != state.view.graphs) moveToGraphs(state, viewed, home);
  state.view.openedCallers.clear();
  for (const WayIn& way : ways) {
    for (std::size_t i = std::ranges::find(way.graphs, home) - way.graphs.begin(); i < way.callers.size(); ++i)
      state.view.openedCallers.push_back(way.callers[i]);
  }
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
