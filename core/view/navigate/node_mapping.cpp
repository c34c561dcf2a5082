#include "core/view/navigate/node_mapping.h"

#include <algorithm>

namespace opdiff {
namespace {

// How one old module lives on: as one of the new ones, or as what a diff makes of it there.
struct Heir {
  Side side = kBefore;
  std::shared_ptr<const Diff> bridge;
};

std::optional<Heir> sharedHeir(const ViewedModules& from, Side side, const ViewedModules& to) {
  for (const Side other : {side, otherSide(side)}) {
    if (from.modules[side] && from.modules[side] == to.modules[other]) return Heir{other};
  }
  return std::nullopt;
}

Sided<std::optional<Heir>> findHeirs(const ViewedModules& from, const ViewedModules& to, const std::stop_token& stop) {
  Sided<std::optional<Heir>> heirs{sharedHeir(from, kBefore, to), sharedHeir(from, kAfter, to)};
  for (const Side side : kSides) {
    // Where the other module moved into this one's place, the old diff is already the bridge.
    const std::optional<Heir>& other = heirs[otherSide(side)];
    const Side target = to.modules[side] ? side : kBefore;
    if (heirs[side] || !from.modules[side] || (other && other->side == target)) continue;
    const auto bridge = diffModules({from.modules[side], to.modules[target]}, {}, stop);
    if (bridge.ok()) heirs[side] = Heir{target, *bridge};
  }
  return heirs;
}

NodeId across(const Diff& diff, Side side, NodeId node) {
  return diff.partner(side, node) != kNone ? diff.partner(side, node) : diff.counterpart(side, node);
}

NodeRef inherit(const std::optional<Heir>& heir, NodeId node) {
  if (!heir || node == kNone) return {};
  return {heir->side, heir->bridge ? across(*heir->bridge, kBefore, node) : node};
}

Sided<GraphId> inheritGraph(const std::optional<Heir>& heir, GraphId graph, const ViewedModules& to) {
  if (heir && heir->bridge) graph = heir->bridge->graphPartner(kBefore, graph);
  return heir && graph != kNone ? to.graphsOf(heir->side, graph) : Sided<GraphId>{kNone, kNone};
}

}  // namespace

NodeMapping::NodeMapping(const ViewedModules& from, const ViewedModules& to, const std::stop_token& stop) {
  const Sided<std::optional<Heir>> heirs = findHeirs(from, to, stop);
  for (const Side side : kSides) {
    if (!from.modules[side]) continue;
    nodes_[side].resize(from.module(side).nodes().size());
    for (NodeId id = 0; id < nodes_[side].size(); ++id) {
      NodeRef& next = nodes_[side][id] = inherit(heirs[side], id);
      if (next.node == kNone && from.diff) next = inherit(heirs[otherSide(side)], across(*from.diff, side, id));
    }
    for (GraphId id = 0; id < from.module(side).graphs().size(); ++id) {
      graphs_[side].push_back(inheritGraph(heirs[side], id, to));
    }
  }
}

std::optional<NodeRef> NodeMapping::nextOf(const std::optional<NodeRef>& node) const {
  if (!node || node->node >= nodes_[node->side].size()) return std::nullopt;
  const NodeRef next = nodes_[node->side][node->node];
  return next.node == kNone ? std::nullopt : std::optional(next);
}

Sided<GraphId> NodeMapping::nextOf(const Sided<GraphId>& graphs) const {
  for (const Side side : {kAfter, kBefore}) {
    if (graphs[side] < graphs_[side].size() && sidesOf(graphs_[side][graphs[side]]) != 0) {
      return graphs_[side][graphs[side]];
    }
  }
  return {kNone, kNone};
}

void describeOpenBoxes(const View& view, ViewOptions& options) {
  const std::set<BoxKey> opened(view.openedKeys.begin(), view.openedKeys.end());
  options.openings.clear();
  options.openedCallers.clear();
  // A part keeps its key.
  if (view.isMap) return;
  for (const ViewBox& box : view.boxes) {
    if (box.isOpen && box.kind == BoxKind::kFold) {
      const std::vector<NodePair>& members = view.folds[box.fold].members;
      options.openings.push_back({latestOf(members[members.size() / 2]), members.size() * 3 / 4, true});
      continue;
    }
    if (box.isOpen && opened.contains(box.key)) options.openedCallers.push_back(latestOf(box.nodes));
    if (options.closed.contains(box.key)) options.closedCallers.push_back(latestOf(box.nodes));
    if (box.unfoldedFrom == 0 || box.kind == BoxKind::kChip) continue;
    if (box.kind != BoxKind::kFold) {
      options.openings.push_back({latestOf(box.nodes)});
    } else {
      // The fold itself stays closed, even if it has grown a little.
      const Fold& fold = view.folds[box.fold];
      options.openings.push_back({latestOf(fold.members.front()), fold.members.size() * 3 / 2});
    }
  }
}

ViewOptions carriedOver(const ViewOptions& options, const NodeMapping& mapping, const ViewedModules& next) {
  ViewOptions carried = options.movedTo(mapping.nextOf(options.graphs));
  if (sidesOf(carried.graphs) == 0) carried.graphs = next.entries();
  if (options.coverage == Coverage::kMap && !options.focus)
    std::tie(carried.opened, carried.closed) = std::tie(options.opened, options.closed);
  carried.focus = mapping.nextOf(options.focus);
  if (carried.focus) {
    const GraphId home = next.node(*carried.focus).graph;
    carried.graphs = next.graphsOf(carried.focus->side, home);
    carried.radius = options.radius;
    carried.direction = options.direction;
    carried.pathEnd = mapping.nextOf(options.pathEnd);
  }
  for (const Opening& opening : options.openings) {
    if (const auto node = mapping.nextOf(opening.node))
      carried.openings.push_back({*node, opening.largerThan, opening.isFramed});
  }
  for (const auto callers : {&ViewOptions::openedCallers, &ViewOptions::closedCallers}) {
    for (const NodeRef caller : options.*callers) {
      if (const auto node = mapping.nextOf(caller)) (carried.*callers).push_back(*node);
    }
  }
  return carried;
}

}  // namespace opdiff
