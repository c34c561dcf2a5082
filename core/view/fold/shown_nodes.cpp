#include "core/view/fold/shown_nodes.h"

#include <algorithm>

#include "core/view/navigate/rewrite_weight.h"

namespace opdiff {
namespace {

constexpr int kMostExamples = 6;
constexpr int kMostExampleCallers = 2;
constexpr std::size_t kMostNodesOfExample = 10;
constexpr int kMostNeighboursEachWay = 3;

class ShownNodes {
 public:
  explicit ShownNodes(const RankedGraph& ranked) : ranked_(ranked), isShown_(ranked.graph.size()) {}

  const std::vector<UnionNodeId>& nodes() const { return nodes_; }
  // Chips included.
  int boxes() const { return boxes_; }
  std::vector<bool> flags() && { return std::move(isShown_); }

  // Returns whether the node is new.
  bool add(UnionNodeId node) {
    if (isShown_[node] || ranked_.chips.isChip(node)) return false;
    isShown_[node] = true;
    nodes_.push_back(node);
    const auto isChip = [&](const UnionEdge& edge) { return !edge.control && ranked_.chips.isChip(edge.from); };
    boxes_ += 1 + static_cast<int>(std::ranges::count_if(ranked_.graph.inputs(node), isChip));
    return true;
  }

  // Adds the data neighbours of the nodes so far, but those of a hub, until there are `room` boxes.
  void addContext(int room) {
    const auto addEnds = [&](std::span<const UnionEdge> edges, UnionNodeId UnionEdge::* end) {
      const auto isContext = [&](const UnionEdge& edge) { return !edge.control && !ranked_.chips.isChip(edge.*end); };
      if (std::ranges::count_if(edges, isContext) > kMostNeighboursEachWay) return;
      for (const UnionEdge& edge : edges) {
        if (isContext(edge) && boxes_ < room) add(edge.*end);
      }
    };
    for (const UnionNodeId node : std::vector(nodes_)) {
      addEnds(ranked_.graph.inputs(node), &UnionEdge::from);
      addEnds(ranked_.graph.outputs(node), &UnionEdge::to);
    }
  }

 private:
  const RankedGraph& ranked_;
  std::vector<bool> isShown_;
  std::vector<UnionNodeId> nodes_;
  int boxes_ = 0;
};

// The boxes that show a patch in this graph.
std::vector<UnionNodeId> nodesOfPatch(const RankedGraph& ranked, const std::vector<NodePair>& patch) {
  std::vector<UnionNodeId> nodes;
  for (const NodePair& pair : std::span(patch).first(std::min(patch.size(), kMostNodesOfExample))) {
    for (const Side side : kSides) {
      const UnionNodeId node = ranked.graph.idOf({side, pair[side]});
      if (node != kNone && !ranked.graph.isDead(node)) nodes.push_back(ranked.chips.hostOf(node, side));
    }
  }
  return nodes;
}

// Taking the earliest instance of every rewrite keeps the examples close together.
std::vector<UnionNodeId> earliestPatch(const RankedGraph& ranked, const Rewrite& rewrite) {
  std::vector<UnionNodeId> earliest;
  for (const std::vector<NodePair>& patch : rewrite.patches) {
    std::vector<UnionNodeId> nodes = nodesOfPatch(ranked, patch);
    if (!nodes.empty() && (earliest.empty() || ranked.place[nodes[0]] < ranked.place[earliest[0]])) {
      earliest = std::move(nodes);
    }
  }
  return earliest;
}

void addExamples(const RankedGraph& ranked, int room, ShownNodes& shown) {
  int examples = 0;
  for (const Rewrite* rewrite : weightiestRewrites(*ranked.graph.viewed().diff)) {
    if (examples == kMostExamples || shown.boxes() >= room) break;
    const std::vector<UnionNodeId> nodes = earliestPatch(ranked, *rewrite);
    for (const UnionNodeId node : nodes) shown.add(node);
    examples += nodes.empty() ? 0 : 1;
  }
  // The rewrite of a variable lies in another graph than its users.
  for (UnionNodeId node = 0; node < ranked.graph.size() && examples < kMostExamples && shown.boxes() < room; ++node) {
    if (ranked.graph.node(node).standsForChangedVariable && shown.add(ranked.chips.hostOf(node, kAfter))) ++examples;
  }
  // The rewrites lie in callees, which only an unchanged caller leads to.
  int callers = 0;
  for (const UnionNodeId id : ranked.order) {
    const UnionNode& node = ranked.graph.node(id);
    if (callers < kMostExampleCallers && node.hasChangesInside && node.status == NodeStatus::kSame) {
      callers += shown.add(id) ? 1 : 0;
    }
  }
}

}  // namespace

std::vector<bool> showChanges(const RankedGraph& ranked, int room) {
  ShownNodes everyChange(ranked);
  for (const UnionNodeId node : ranked.order) {
    if (ranked.showsChange[node] && !ranked.graph.isDead(node)) everyChange.add(node);
  }
  if (everyChange.boxes() <= room * 3 / 4) {
    everyChange.addContext(room);
    return std::move(everyChange).flags();
  }
  ShownNodes examples(ranked);
  addExamples(ranked, room / 4, examples);
  examples.addContext(room / 3);
  return std::move(examples).flags();
}

std::vector<bool> showAround(const RankedGraph& ranked, const std::vector<UnionNodeId>& centres, int radius,
                             FocusDirection direction) {
  ShownNodes shown(ranked);
  for (const UnionNodeId centre : centres) {
    shown.add(centre);
    if (!ranked.chips.isChip(centre)) continue;
    for (const UnionEdge& edge : ranked.graph.outputs(ranked.chips.tailOf(centre))) shown.add(edge.to);
  }
  std::size_t next = 0;
  for (int step = 0; step < radius && next < shown.nodes().size(); ++step) {
    for (const std::size_t end = shown.nodes().size(); next < end; ++next) {
      const UnionNodeId node = shown.nodes()[next];
      if (direction != FocusDirection::kUsers) {
        for (const UnionEdge& edge : ranked.graph.inputs(node)) shown.add(edge.from);
      }
      if (direction != FocusDirection::kInputs) {
        for (const UnionEdge& edge : ranked.graph.outputs(node)) shown.add(edge.to);
      }
    }
  }
  return std::move(shown).flags();
}

std::vector<bool> showPathsBetween(const RankedGraph& ranked, const std::vector<UnionNodeId>& oneEnd,
                                   const std::vector<UnionNodeId>& otherEnd) {
  std::vector<bool> shown(ranked.graph.size());
  for (const auto& [start, end] : {std::pair(&oneEnd, &otherEnd), std::pair(&otherEnd, &oneEnd)}) {
    const std::vector<bool> below = showAround(ranked, *start, kFarthestRadius, FocusDirection::kUsers);
    // Nothing leads to a chip, though something may lead to its host.
    std::vector<UnionNodeId> solidEnds = *end;
    std::erase_if(solidEnds, [&](UnionNodeId node) { return ranked.chips.isChip(node); });
    const std::vector<bool> above = showAround(ranked, solidEnds, kFarthestRadius, FocusDirection::kInputs);
    for (UnionNodeId node = 0; node < shown.size(); ++node) shown[node] = shown[node] || (below[node] && above[node]);
    for (const UnionNodeId node : *start) shown[ranked.chips.hostOf(node, kAfter)] = true;
  }
  return shown;
}

}  // namespace opdiff
