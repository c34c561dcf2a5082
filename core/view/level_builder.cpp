#include "core/view/level_builder.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

#include "core/view/fold/fold_summary.h"
#include "core/view/minor_edges.h"
#include "core/view/ports.h"

namespace opdiff {
namespace {

class LevelBuilder {
 public:
  LevelBuilder(const UnionGraph& graph, const Chips& chips, std::uint32_t level, View& view)
      : graph_(graph), chips_(chips), level_(level), view_(view), boxOf_(graph.size(), kNone) {
    for (std::vector<BoxId>& holders : holderOf_) holders.assign(graph.size(), kNone);
  }

  void build(const std::vector<NodeGroup>& groups) {
    const auto firstBox = static_cast<BoxId>(view_.boxes.size());
    const std::size_t foldsBefore = view_.folds.size();
    const std::vector<std::uint32_t> levels = addBoxes(groups);
    for (const UnionEdge& edge : graph_.edges()) addEdges(edge);
    for (const std::uint32_t index : levels) {
      Level& level = view_.levels[index];
      level.firstEdge = static_cast<ViewEdgeId>(view_.edges.size());
      std::ranges::copy(edges_[index], std::back_inserter(view_.edges));
      level.endEdge = static_cast<ViewEdgeId>(view_.edges.size());
      orderPorts(level, view_);
      if (view_.folds.size() > foldsBefore) markMinorEdges(level, view_);
    }
    std::ranges::copy(edges_[kNone], std::back_inserter(view_.edges));
    if (view_.folds.size() > foldsBefore) summarise(firstBox);
  }

 private:
  // Returns the levels that it fills.
  std::vector<std::uint32_t> addBoxes(const std::vector<NodeGroup>& groups) {
    std::map<std::uint32_t, std::vector<std::uint32_t>> byFrame;
    for (std::uint32_t index = 0; index < groups.size(); ++index) byFrame[groups[index].frame].push_back(index);
    std::vector<std::uint32_t> levels{level_};
    std::vector<std::uint32_t> frames{kNone};
    for (std::size_t i = 0; i < levels.size(); ++i) {
      level_ = levels[i];
      view_.levels[level_].firstBox = static_cast<BoxId>(view_.boxes.size());
      for (const std::uint32_t index : byFrame[frames[i]]) {
        const NodeGroup& group = groups[index];
        group.nodes.size() == 1 ? addNode(group) : addFold(group);
        if (!group.isOpen) continue;
        levels.push_back(static_cast<std::uint32_t>(view_.levels.size()));
        frames.push_back(index);
        const Level& outer = view_.levels[level_];
        view_.levels.push_back(
            {.graphs = outer.graphs, .parent = static_cast<BoxId>(view_.boxes.size() - 1), .part = outer.part});
      }
      view_.levels[level_].endBox = static_cast<BoxId>(view_.boxes.size());
    }
    return levels;
  }

  BoxId append(ViewBox box, const NodeGroup& group) {
    box.level = level_;
    box.key = group.key;
    box.unfoldedFrom = group.unfoldedFrom;
    view_.boxes.push_back(box);
    return static_cast<BoxId>(view_.boxes.size() - 1);
  }

  ViewBox boxFor(UnionNodeId node, BoxKind kind) const {
    const UnionNode& own = graph_.node(node);
    return {.kind = kind,
            .sides = sidesOf(own.pair),
            .status = own.status,
            .standsForChangedVariable = own.standsForChangedVariable,
            .isDead = graph_.isDead(node),
            .nodes = own.pair};
  }

  // Counts the node in the box, unless another box has.
  void hold(UnionNodeId node, Side side, BoxId box) {
    if (holderOf_[side][node] != kNone) return;
    holderOf_[side][node] = box;
    view_.boxes[box].holds[side] += graph_.writtenNodes(node, side);
  }

  void addNode(const NodeGroup& group) {
    const UnionNodeId node = group.nodes.front();
    const bool isPort = graph_.isOfClass(node, OpClass::kElement);
    boxOf_[node] = append(boxFor(node, isPort ? BoxKind::kPort : BoxKind::kNode), group);
    for (const Side side : kSides) hold(node, side, boxOf_[node]);
    for (const UnionEdge& edge : graph_.inputs(node)) {
      if (!edge.control && chips_.isChip(edge.from) && !chips_.isHiddenScale(edge.from)) addChip(edge, group);
    }
  }

  void addChip(const UnionEdge& edge, const NodeGroup& group) {
    ViewBox chip = boxFor(edge.from, BoxKind::kChip);
    chip.host = boxOf_[edge.to];
    chip.sides = sidesOf(edge.pair);
    chip.rewiredSides = changedSides(edge);
    const BoxId id = append(chip, group);
    view_.boxes[id].key = mixHash(group.key, id - chip.host);
    for (const UnionNodeId node : chips_.chainOf(edge.from)) {
      view_.boxes[id].standsForChangedVariable |= graph_.node(node).standsForChangedVariable;
      for (const Side side : kSides) {
        if (includes(chip.sides, side)) hold(node, side, id);
      }
    }
  }

  // Removed or added if all its nodes are.
  NodeStatus statusOfFold(const NodeGroup& group) const {
    const NodeStatus first = graph_.node(group.nodes.front()).status;
    const auto isAlike = [&](UnionNodeId node) { return graph_.node(node).status == first; };
    return first != NodeStatus::kChanged && std::ranges::all_of(group.nodes, isAlike) ? first : NodeStatus::kSame;
  }

  void addFold(const NodeGroup& group) {
    const BoxId id =
        append({.kind = BoxKind::kFold,
                .status = statusOfFold(group),
                .isDead = std::ranges::all_of(group.nodes, [&](UnionNodeId node) { return graph_.isDead(node); }),
                .isOpen = group.isOpen,
                .fold = static_cast<std::uint32_t>(view_.folds.size())},
               group);
    view_.folds.push_back({group.title, group.gist});
    for (const UnionNodeId node : group.nodes) {
      boxOf_[node] = id;
      view_.folds.back().members.push_back(graph_.node(node).pair);
      view_.boxes[id].sides |= sidesOf(graph_.node(node).pair);
    }
  }

  // The box that stands for a node. A chip that no drawn user shows is in the fold of its first user.
  BoxId boxOn(Side side, UnionNodeId node) const {
    return holderOf_[side][node] != kNone ? holderOf_[side][node] : boxOf_[chips_.hostOf(node, side)];
  }

  void summarise(BoxId firstBox) {
    Sided<std::vector<NodeId>> nodes;
    for (UnionNodeId node = 0; node < graph_.size(); ++node) {
      for (const Side side : kSides) {
        if (const NodeId own = graph_.node(node).pair[side]; own != kNone) nodes[side].push_back(own);
      }
    }
    const auto boxOf = [&](NodeRef ref) {
      return graph_.idOf(ref) == kNone ? kNone : boxOn(ref.side, graph_.idOf(ref));
    };
    summariseFolds({firstBox, static_cast<BoxId>(view_.boxes.size())}, {nodes[kBefore], nodes[kAfter]}, boxOf, view_);
  }

  SideMask changedSides(const UnionEdge& edge) const {
    const Diff* diff = graph_.viewed().diff.get();
    SideMask changed = 0;
    for (const Side side : kSides) {
      if (diff && edge.pair[side] != kNone && diff->isEdgeChanged(side, edge.pair[side])) changed |= maskOf(side);
    }
    return changed;
  }

  bool isFold(BoxId box) const { return view_.boxes[box].kind == BoxKind::kFold; }
  bool isChip(BoxId box) const { return view_.boxes[box].kind == BoxKind::kChip; }

  // A chip stands elsewhere in each pane if it changed, or if one side lacks another chip of its host.
  bool shiftsWithSide(BoxId box) const {
    const BoxId host = view_.boxes[box].host;
    if (host == kNone) return false;
    bool shifts = view_.boxes[box].status != NodeStatus::kSame;
    for (BoxId chip = host + 1; chip < view_.boxes.size() && view_.boxes[chip].host == host; ++chip)
      shifts |= view_.boxes[chip].sides != kBothSides;
    return shifts;
  }

  bool sharesLevel(BoxId one, BoxId other) const { return view_.boxes[one].level == view_.boxes[other].level; }

  void addEdges(const UnionEdge& edge) {
    if (!edge.control && chips_.isChip(edge.from)) return;
    const bool touchesChip = chips_.isChip(edge.from) || chips_.isChip(edge.to);
    if (!touchesChip && !isFold(boxOf_[edge.from]) && !isFold(boxOf_[edge.to]) &&
        sharesLevel(boxOf_[edge.from], boxOf_[edge.to])) {
      edges_[view_.boxes[boxOf_[edge.to]].level].push_back({boxOf_[edge.from], boxOf_[edge.to], edge.pair,
                                                            changedSides(edge), edge.control, false, edge.priority,
                                                            edge.isBridged});
      return;
    }
    for (const Side side : kSides) {
      if (edge.pair[side] == kNone) continue;
      const BoxId from = boxOn(side, edge.from);
      const BoxId to = boxOn(side, edge.to);
      if (from == to) continue;
      addToMergedEdge(edge, side, from, to);
      if (sharesLevel(from, to)) continue;
      const auto [outerFrom, outerTo] = view_.siblingsAround(from, to);
      addToMergedEdge(edge, side, outerFrom, outerTo);
    }
  }

  void addToMergedEdge(const UnionEdge& edge, Side side, BoxId from, BoxId to) {
    const bool crossesFrame = !sharesLevel(from, to);
    std::vector<ViewEdge>& edges = edges_[crossesFrame ? kNone : view_.boxes[from].level];
    const bool isBridged = edge.isBridged && !isFold(from);
    const PortKey port =
        isFold(from) || isBridged ? PortKey() : portKeyOf(graph_.viewed().module(side).edge(edge.pair[side]));
    // An edge has one route for all the sides that have it.
    const SideMask sides = shiftsWithSide(from) || shiftsWithSide(to) ? maskOf(side) : kBothSides;
    const auto [found, isNew] =
        merged_.try_emplace(std::tuple(from, to, edge.control, isBridged, port, sides), edges.size());
    // A chip stands in its user's row, so its edges can close cycles that the graph does not have.
    const EdgePriority priority =
        chips_.isChip(edge.from) || chips_.isChip(edge.to) ? EdgePriority::kLoopBack : edge.priority;
    if (isNew) {
      edges.push_back({.from = from,
                       .to = to,
                       .control = edge.control,
                       .isMinor = crossesFrame || isChip(from) || isChip(to),
                       .priority = priority,
                       .crossesFrame = crossesFrame});
    }
    ViewEdge& viewEdge = edges[found->second];
    viewEdge.priority = std::max(viewEdge.priority, priority);
    viewEdge.isBridged |= edge.isBridged;
    if (viewEdge.pair[side] == kNone) viewEdge.pair[side] = edge.pair[side];
    if (!isFold(from) || !isFold(to)) viewEdge.changedSides |= changedSides(edge) & maskOf(side);
  }

  const UnionGraph& graph_;
  const Chips& chips_;
  // That which is being filled.
  std::uint32_t level_;
  View& view_;
  std::vector<BoxId> boxOf_;
  // By node: the first box that draws it.
  Sided<std::vector<BoxId>> holderOf_;
  // By level. Those that cross a frame are under kNone.
  std::map<std::uint32_t, std::vector<ViewEdge>> edges_;
  absl::flat_hash_map<std::tuple<BoxId, BoxId, bool, bool, PortKey, SideMask>, std::size_t> merged_;
};

}  // namespace

void addBoxesAndEdges(const UnionGraph& graph, const Chips& chips, const std::vector<NodeGroup>& groups,
                      std::uint32_t level, View& view) {
  LevelBuilder(graph, chips, level, view).build(groups);
}

}  // namespace opdiff
