#include "core/view/map_builder.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

#include "core/view/fold/fold_summary.h"
#include "core/view/main_flow.h"

namespace opdiff {
namespace {

constexpr std::size_t kLeastBoxesOfMap = 3;
constexpr std::size_t kMostBoxesOfMap = 30;
// Each of two panes has half the room.
constexpr std::size_t kMostBoxesOfTwoMaps = 20;
constexpr std::size_t kMostGraphsOfPart = 6;

// By part: the innermost box that holds it.
std::vector<BoxId> boxesOfParts(const View& view) {
  const Outline& outline = *view.viewed.outline;
  std::vector<BoxId> boxes(outline.parts().size(), kNone);
  for (BoxId id = 0; id < view.boxes.size(); ++id) {
    if (view.levels[view.boxes[id].level].holdsParts) boxes[view.folds[view.boxes[id].fold].part] = id;
  }
  for (PartId id = 1; id < boxes.size(); ++id) {
    if (boxes[id] == kNone) boxes[id] = boxes[outline.part(id).parent];
  }
  return boxes;
}

class MapBuilder {
 public:
  MapBuilder(const ViewOptions& options, View& view)
      : options_(options), view_(view), viewed_(view.viewed), outline_(*viewed_.outline), isOpen_(openedAtFirst()) {}

  void build() {
    view_.levels.push_back({.graphs = viewed_.entries(), .holdsParts = !outline_.part(kWholeModel).children.empty()});
    if (!view_.levels[0].holdsParts) return;
    for (const Opening& opening : options_.openings) {
      for (PartId id = outline_.partOf(opening.node); id != kWholeModel; id = outline_.part(id).parent) open(id);
    }
    for (std::uint32_t level = 0; level < view_.levels.size(); ++level) {
      if (view_.levels[level].holdsParts) addBoxes(level);
    }
    const std::vector<BoxId> boxes = boxesOfParts(view_);
    addMainFlow(boxes, view_);
    summariseFolds(
        {view_.levels[0].firstBox, static_cast<BoxId>(view_.boxes.size())},
        {outline_.nodesOf(kWholeModel, kBefore), outline_.nodesOf(kWholeModel, kAfter)},
        [&](NodeRef ref) { return boxes[outline_.partOf(ref)]; }, view_);
  }

 private:
  // A model of one or two parts shows what is in them.
  std::vector<bool> openedAtFirst() const {
    std::vector<bool> isOpen = outline_.openedWithin(viewed_.isPair() ? kMostBoxesOfTwoMaps : kMostBoxesOfMap);
    std::vector<PartId> shown;
    for (PartId id = 1; id < isOpen.size(); ++id) {
      if (isOpen[outline_.part(id).parent]) shown.push_back(id);
    }
    if (shown.size() >= kLeastBoxesOfMap) return isOpen;
    std::erase_if(shown, [&](PartId id) { return standsApart(outline_.part(id).kind); });
    if (!shown.empty())
      isOpen[std::ranges::max(shown, {}, [&](PartId id) { return outline_.part(id).writtenNodes; })] = true;
    return isOpen;
  }

  void open(PartId id) {
    isOpen_[id] = true;
    view_.openedKeys.push_back(outline_.part(id).key);
  }

  void addBoxes(std::uint32_t level) {
    const BoxId frame = view_.levels[level].parent;
    view_.levels[level].firstBox = static_cast<BoxId>(view_.boxes.size());
    const PartId outer = frame == kNone ? kWholeModel : view_.folds[view_.boxes[frame].fold].part;
    for (const PartId id : outline_.part(outer).children) addBox(id, level);
    view_.levels[level].endBox = static_cast<BoxId>(view_.boxes.size());
  }

  void addBox(PartId id, std::uint32_t level) {
    const Part& part = outline_.part(id);
    if (options_.opened.contains(part.key)) open(id);
    const bool isLone = viewed_.diff && part.sides != kBothSides && part.changes > 0;
    const NodeStatus alone = part.sides == maskOf(kAfter) ? NodeStatus::kAdded : NodeStatus::kRemoved;
    const auto box = static_cast<BoxId>(view_.boxes.size());
    view_.boxes.push_back({.kind = BoxKind::kFold,
                           .sides = part.sides,
                           .status = isLone ? alone : NodeStatus::kSame,
                           .isDead = part.kind == PartKind::kDead,
                           .isOpen = isOpen_[id] && !options_.closed.contains(part.key),
                           .key = part.key,
                           .level = level,
                           .fold = static_cast<std::uint32_t>(view_.folds.size())});
    Fold& fold = view_.folds.emplace_back(Fold{.title = part.title, .gist = part.contents, .part = id});
    for (const Side side : kSides) {
      for (const NodeId node : outline_.nodesOf(id, side)) {
        NodePair pair = viewed_.pairOf({side, node});
        NodeId& partner = pair[otherSide(side)];
        if (partner != kNone && !outline_.holds(id, outline_.partOf({otherSide(side), partner}))) partner = kNone;
        if (side == kBefore || partner == kNone) fold.members.push_back(pair);
      }
    }
    if (!view_.boxes[box].isOpen) return;
    if (part.children.empty()) return addGraphsOf(id, box);
    view_.levels.push_back({.graphs = viewed_.entries(), .parent = box, .holdsParts = true});
  }

  // The largest, and any with a node that is sought. What a node of the part calls opens from that node.
  void addGraphsOf(PartId id, BoxId frame) {
    std::map<Sided<GraphId>, std::pair<bool, std::int64_t>> sizes;
    for (const Side side : kSides) {
      for (const NodeId node : outline_.nodesOf(id, side)) {
        const GraphId graph = viewed_.node({side, node}).graph;
        const std::span<const NodeId> callers = viewed_.module(side).callers(graph);
        auto& [isTop, size] = sizes[viewed_.graphsOf(side, graph)];
        const bool isFused = viewed_.module(side).graph(graph).kind == GraphKind::kFusion;
        isTop |= callers.empty() || (!isFused && outline_.partOf({side, callers.front()}) != id);
        ++size;
      }
    }
    std::vector<std::pair<Sided<GraphId>, std::pair<bool, std::int64_t>>> graphs(sizes.begin(), sizes.end());
    std::ranges::stable_sort(graphs, std::greater(), [](const auto& entry) { return entry.second; });
    const auto tops = std::ranges::count_if(graphs, [](const auto& entry) { return entry.second.first; });
    const auto shown = std::clamp<std::size_t>(tops, 1, kMostGraphsOfPart);
    for (std::size_t index = 0; const auto& entry : graphs) {
      const auto isSought = [&](const Opening& opening) {
        return outline_.partOf(opening.node) == id &&
               entry.first[opening.node.side] == viewed_.node(opening.node).graph;
      };
      if (index++ < shown || (entry.second.first && std::ranges::any_of(options_.openings, isSought)))
        view_.levels.push_back({.graphs = entry.first, .parent = frame, .part = id});
    }
  }

  const ViewOptions& options_;
  View& view_;
  const ViewedModules& viewed_;
  const Outline& outline_;
  // By part.
  std::vector<bool> isOpen_;
};

// The nodes that the open parts show, or fold, on one side.
std::map<NodeId, BoxId> boxesInParts(const View& view, Side side) {
  std::map<NodeId, BoxId> boxes;
  for (BoxId id = 0; id < view.boxes.size(); ++id) {
    const ViewBox& box = view.boxes[id];
    if (view.levels[box.level].part == kNone || !includes(box.sides, side) || box.kind == BoxKind::kChip) continue;
    if (box.kind != BoxKind::kFold) boxes[box.nodes[side]] = id;
    if (box.kind != BoxKind::kFold || box.isOpen) continue;
    for (const NodeId node : view.folds[box.fold].nodes[side]) boxes[node] = id;
  }
  return boxes;
}

}  // namespace

void addMapLevels(const ViewOptions& options, View& view) { MapBuilder(options, view).build(); }

void addEdgesOutOfParts(View& view) {
  const Outline& outline = *view.viewed.outline;
  const std::vector<BoxId> partBoxes = boxesOfParts(view);
  absl::flat_hash_map<std::pair<BoxId, BoxId>, std::size_t> known;
  for (const Side side : kSides) {
    const std::map<NodeId, BoxId> boxes = boxesInParts(view, side);
    const auto boxOf = [&](NodeId node) {
      const auto found = boxes.find(node);
      return found != boxes.end() ? found->second : partBoxes[outline.partOf({side, node})];
    };
    const auto add = [&](const Edge& edge) {
      const std::pair ends(boxOf(edge.producer), boxOf(edge.consumer));
      const bool isShown = includes(view.boxes[ends.first].sides & view.boxes[ends.second].sides, side);
      if (edge.isControl() || !isShown ||
          outline.partOf({side, edge.producer}) == outline.partOf({side, edge.consumer}))
        return;
      const auto [found, isNew] = known.try_emplace(ends, view.edges.size());
      if (isNew) view.edges.push_back({.from = ends.first, .to = ends.second, .isMinor = true, .crossesFrame = true});
      EdgeId& first = view.edges[found->second].pair[side];
      first = std::min(first, view.viewed.module(side).idOf(edge));
    };
    for (const auto& [node, box] : boxes) {
      const Module& module = view.viewed.module(side);
      for (const Edge& edge : module.inputs(node)) add(edge);
      for (const EdgeId edge : module.outputs(node)) add(module.edge(edge));
    }
  }
}

}  // namespace opdiff
