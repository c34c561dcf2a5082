#include "core/view/navigate/shown_patch.h"

#include <algorithm>
#include <set>

#include "core/view/navigate/common_home.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostNodesOfShownCallee = 8;
// From what a large screen holds, to the result under one fold.
constexpr std::array<std::size_t, 6> kBoxesOfIsolation{24, 12, 7, 5, 3, 2};

using GraphsOfSides = Sided<std::set<GraphId>>;

// None of its nodes has a partner, so there is nothing in it to compare.
bool isLargeAndLone(const ViewedModules& viewed, Side side, GraphId graph) {
  const auto& nodes = viewed.module(side).graph(graph).nodes;
  return nodes.size() > kMostNodesOfShownCallee &&
         std::ranges::all_of(nodes, [&](NodeId node) { return viewed.pairOf({side, node})[otherSide(side)] == kNone; });
}

void addWithCallees(const Module& module, GraphId graph, std::set<GraphId>& graphs) {
  for (std::vector<GraphId> waiting{graph}; !waiting.empty();) {
    const GraphId next = waiting.back();
    waiting.pop_back();
    if (!graphs.insert(next).second) continue;
    for (const NodeId node : module.graph(next).nodes) {
      for (const Callee& callee : module.callees(node)) waiting.push_back(callee.graph);
    }
  }
}

}  // namespace

ShownPatch shownPatchOf(const ViewedModules& viewed, std::span<const NodePair> patch) {
  ShownPatch shown;
  GraphsOfSides closed;
  for (const NodePair& pair : patch) {
    if (sidesOf(pair) == kBothSides) continue;
    const NodeRef caller = latestOf(pair);
    const Module& module = viewed.module(caller.side);
    bool closes = false;
    for (const Callee& callee : module.callees(caller.node)) {
      if (!closed[caller.side].contains(callee.graph) && !isLargeAndLone(viewed, caller.side, callee.graph)) continue;
      addWithCallees(module, callee.graph, closed[caller.side]);
      closes = true;
    }
    if (closes) shown.closedCallers.push_back(caller);
  }
  std::ranges::copy_if(patch, std::back_inserter(shown.nodes), [&](const NodePair& pair) {
    const NodeRef node = latestOf(pair);
    return sidesOf(pair) == kBothSides || !closed[node.side].contains(viewed.node(node).graph);
  });
  // A function that calls itself is all there is to see.
  return shown.nodes.empty() ? ShownPatch{.nodes = {patch.begin(), patch.end()}} : shown;
}

std::vector<ViewOptions> isolationsOf(const ViewedModules& viewed, std::span<const NodePair> patch,
                                      const ViewOptions& options) {
  const ShownPatch shown = shownPatchOf(viewed, patch);
  const std::vector<NodePair>& nodes = shown.nodes;
  const auto few = [](std::span<const NodePair> all) { return all.first(std::min(all.size(), kMostNodesRevealed)); };
  const CommonHome home = commonHomeOf(viewed, few(nodes), few(patch));
  ViewOptions alone = options.movedTo(home.graphs);
  if (isOverview(alone.coverage)) alone.coverage = Coverage::kAuto;
  alone.closedCallers = shown.closedCallers;

  std::vector<ViewOptions> isolations;
  const auto add = [&](const std::vector<NodeRef>& callers, std::size_t mostBoxes) {
    alone.openedCallers = callers;
    alone.isolation = Isolation{nodes, mostBoxes};
    isolations.push_back(alone);
  };
  if (home.callers != home.callersOfFirst && nodes.size() <= kBoxesOfIsolation.front())
    add(home.callers, kBoxesOfIsolation.front());
  for (const std::size_t boxes : kBoxesOfIsolation) {
    // Room for all of them folds nothing, and that has been tried.
    if (boxes == kBoxesOfIsolation.front() || boxes < nodes.size() + home.callersOfFirst.size())
      add(home.callersOfFirst, boxes);
  }
  return isolations;
}

}  // namespace opdiff
