#include "core/view/view.h"

#include <algorithm>

#include "core/view/box_names.h"
#include "core/view/coloring.h"
#include "core/view/costs/tint.h"
#include "core/view/fold/graph_cutter.h"
#include "core/view/level_builder.h"
#include "core/view/map_builder.h"

namespace opdiff {
namespace {

// A module up to this size is drawn whole by default.
constexpr std::size_t kMostNodesShownWhole = 300;
// A graph of this many boxes is never folded unasked.
constexpr std::size_t kMostNodesNeverFolded = 30;
constexpr int kRoomForChanges = 120;
constexpr int kRoomForCalleeChanges = 48;
// Callees open by default only within these limits.
constexpr std::size_t kRoomForView = 200;
constexpr int kMostCallersOpened = 4;

class ViewBuilder {
 public:
  ViewBuilder(const ViewedModules& viewed, const ViewOptions& options)
      : options_(options), showsAll_(resolved(options.coverage, viewed) == Coverage::kAll), view_{viewed} {}

  View build() && {
    view_.isMap = !options_.focus && (options_.coverage == Coverage::kMap || options_.coverage == Coverage::kSummary);
    if (view_.isMap) {
      requireOutline();
      addMapLevels(options_, view_);
    } else {
      view_.levels.push_back({.graphs = options_.graphs});
    }
    for (std::uint32_t level = 0; level < view_.levels.size(); ++level) {
      if (!isBuilt(view_.levels[level])) buildLevel(level);
      openCallers(level);
    }
    if (view_.levels.front().holdsParts) addEdgesOutOfParts(view_);
    if (options_.focus) view_.focus = view_.boxOf(*options_.focus);
    if (options_.tint && viewed().costs[kBefore]) tintBoxes(*options_.tint, view_);
    return std::move(view_);
  }

 private:
  const ViewedModules& viewed() const { return view_.viewed; }

  void requireOutline() {
    if (!viewed().outline) view_.viewed.outline = std::make_shared<Outline>(viewed());
  }

  // The inside of a fold is built with its graph.
  static bool isBuilt(const Level& level) { return level.endBox > level.firstBox; }

  void buildLevel(std::uint32_t level) {
    const Level own = view_.levels[level];
    const BoxKey path = own.parent == kNone ? 0 : mixHash(view_.boxes[own.parent].key, own.role.hash());
    const UnionGraph graph(viewed(), own.graphs, options_, own.part);
    for (const Side side : kSides) view_.hiddenNodes[side] += graph.hiddenNodes()[side];
    const Chips chips(graph, level == 0);
    std::vector<UnionNodeId> solid;
    for (UnionNodeId node = 0; node < graph.size(); ++node) {
      if (!chips.isChip(node)) solid.push_back(node);
    }
    const bool isFocused = level == 0 && options_.focus;
    std::vector<NodeGroup> groups;
    if (isFocused || options_.isolation || (!showsAll_ && solid.size() > kMostNodesNeverFolded)) {
      requireOutline();
      GraphCut cut = cutGraph(RankedGraph(graph, chips, *viewed().outline), options_,
                              {path, level == 0 ? kRoomForChanges : kRoomForCalleeChanges, isFocused});
      groups = std::move(cut.groups);
      std::ranges::copy(cut.dissolvedKeys, std::back_inserter(view_.dissolvedKeys));
    } else {
      for (const UnionNodeId node : solid) groups.push_back({.nodes = {node}, .key = keyOfGroup(path, graph, {node})});
    }
    for (const NodeGroup& group : groups) {
      if (group.isOpen) view_.openedKeys.push_back(group.key);
    }
    addBoxesAndEdges(graph, chips, groups, level, view_);
  }

  // A caller's callees, those of both sides joined by role.
  std::vector<Level> calleesOf(BoxId id) const {
    std::vector<Level> levels;
    for (const Side side : kSides) {
      const NodeId caller = view_.boxes[id].nodes[side];
      if (caller == kNone) continue;
      for (const Callee& callee : viewed().module(side).callees(caller)) {
        auto found = std::ranges::find(levels, callee.role, &Level::role);
        if (found == levels.end()) found = levels.insert(found, {.parent = id, .role = callee.role});
        found->graphs[side] = callee.graph;
      }
    }
    return levels;
  }

  // A recursive function opens once.
  bool isDrawnAbove(const Level& callee) const {
    for (BoxId box = callee.parent; box != kNone; box = view_.levels[view_.boxes[box].level].parent) {
      if (view_.levels[view_.boxes[box].level].graphs == callee.graphs) return true;
    }
    return false;
  }

  // How much there is to see in a callee: its changes or, in a single graph, its size if it dwarfs the caller's graph.
  std::int64_t interestOf(const Level& callee) const {
    std::int64_t interest = 0;
    for (const Side side : kSides) {
      if (callee.graphs[side] == kNone || isDrawnAbove(callee)) continue;
      const Module& module = viewed().module(side);
      const Graph& graph = module.graph(callee.graphs[side]);
      if (viewed().diff) {
        interest += viewed().changesInGraph(side, callee.graphs[side]);
      } else if (graph.nodes.size() >
                 module.graph(module.node(view_.boxes[callee.parent].nodes[side]).graph).nodes.size()) {
        interest += std::ssize(graph.nodes);
      }
    }
    return interest;
  }

  std::size_t expectedBoxes(const Level& callee) const {
    std::size_t nodes = 0;
    for (const Side side : kSides) {
      if (callee.graphs[side] != kNone)
        nodes = std::max(nodes, viewed().module(side).graph(callee.graphs[side]).nodes.size());
    }
    return std::min<std::size_t>(nodes, kRoomForCalleeChanges);
  }

  bool isAskedOpen(const ViewBox& box) const {
    // A recursive function holds its own caller, which only its key can open again.
    return options_.opened.contains(box.key) || (namesBox(options_.openedCallers, box) && !isInsideItself(box));
  }

  bool isInsideItself(const ViewBox& box) const {
    for (BoxId outer = view_.levels[box.level].parent; outer != kNone;
         outer = view_.levels[view_.boxes[outer].level].parent) {
      if (view_.boxes[outer].nodes == box.nodes) return true;
    }
    return false;
  }

  // The callees that open by default: the most interesting ones, while there is room.
  std::vector<Level> defaultCallees(std::uint32_t level) const {
    std::vector<std::pair<std::int64_t, Level>> candidates;
    for (BoxId id = view_.levels[level].firstBox; id < view_.levels[level].endBox; ++id) {
      const ViewBox& box = view_.boxes[id];
      if (box.kind != BoxKind::kNode || isAskedOpen(box)) continue;
      if (options_.closed.contains(box.key) || namesBox(options_.closedCallers, box)) continue;
      for (const Level& callee : calleesOf(id)) {
        if (const std::int64_t interest = interestOf(callee); interest > 0) candidates.emplace_back(-interest, callee);
      }
    }
    std::ranges::stable_sort(candidates, {}, &std::pair<std::int64_t, Level>::first);
    std::size_t boxes = view_.boxes.size();
    for (const Level& pending : std::span(view_.levels).subspan(level + 1))
      boxes += isBuilt(pending) ? 0 : expectedBoxes(pending);
    std::vector<Level> chosen;
    for (const auto& [interest, callee] : candidates) {
      if (chosen.size() == kMostCallersOpened || boxes + expectedBoxes(callee) > kRoomForView) continue;
      boxes += expectedBoxes(callee);
      chosen.push_back(callee);
    }
    return chosen;
  }

  void openCallers(std::uint32_t level) {
    std::vector<Level> callees;
    // A small diff is drawn whole, but its story may still lie in a callee.
    const bool opensUnasked = !showsAll_ || (options_.coverage == Coverage::kAuto && viewed().diff);
    if (opensUnasked && !options_.focus && !options_.isolation && !view_.isMap) callees = defaultCallees(level);
    for (BoxId id = view_.levels[level].firstBox; id < view_.levels[level].endBox; ++id) {
      if (view_.boxes[id].kind != BoxKind::kNode || !isAskedOpen(view_.boxes[id])) continue;
      view_.openedKeys.push_back(view_.boxes[id].key);
      std::ranges::copy(calleesOf(id), std::back_inserter(callees));
    }
    for (const Level& callee : callees) {
      view_.boxes[callee.parent].isOpen = true;
      view_.levels.push_back(callee);
    }
  }

  const ViewOptions& options_;
  bool showsAll_;
  View view_;
};

}  // namespace

BoxId View::boxOf(NodeRef ref) const {
  const auto found = std::ranges::find_if(
      boxes, [&](const ViewBox& box) { return box.nodes[ref.side] == ref.node && includes(box.sides, ref.side); });
  return found == boxes.end() || ref.node == kNone ? kNone : static_cast<BoxId>(found - boxes.begin());
}

int View::depthOf(const Level& level) const {
  int depth = 0;
  for (BoxId frame = level.parent; frame != kNone; frame = levels[boxes[frame].level].parent) ++depth;
  return depth;
}

std::pair<BoxId, BoxId> View::siblingsAround(BoxId one, BoxId other) const {
  while (boxes[one].level != boxes[other].level) {
    BoxId& deeper = boxes[one].level > boxes[other].level ? one : other;
    deeper = levels[boxes[deeper].level].parent;
  }
  return {one, other};
}

bool namesBox(const std::vector<NodeRef>& nodes, const ViewBox& box) {
  return std::ranges::any_of(nodes, [&](NodeRef node) { return box.nodes[node.side] == node.node; });
}

Coverage resolved(Coverage coverage, const ViewedModules& viewed) {
  if (coverage != Coverage::kAuto) return coverage;
  const auto isLarge = [](const auto& module) { return module && module->nodes().size() > kMostNodesShownWhole; };
  return std::ranges::any_of(viewed.modules, isLarge) ? Coverage::kChanges : Coverage::kAll;
}

View buildView(const ViewedModules& viewed, const ViewOptions& options) {
  View view = ViewBuilder(viewed, options).build();
  view.names = std::make_shared<BoxNames>(view);
  if (!viewed.isPair() && !view.tint && options.coloring != Coloring::kPlain)
    view.colors = std::make_shared<BoxColors>(colorBoxes(view, options.coloring));
  view.edgeShapes = options.edgeShapes;
  view.isIsolation = options.isolation.has_value();
  return view;
}

}  // namespace opdiff
