#include "app/state/view/scene_search.h"

#include <cmath>

#include "core/view/chips.h"
#include "core/view/navigate/drawn_nodes.h"

namespace opdiff {
namespace {

// The node at the end of the chip's chain that `node` is in, if a box shows that; else `node`.
NodeRef drawnFor(const View& view, NodeRef node) {
  for (const NodeId id : chainFrom(view.viewed.module(node.side), node.node)) {
    const NodeRef along{node.side, id};
    if (const BoxId box = view.boxOf(along); box != kNone)
      return goesWithBox(view.viewed.module(node.side), node.node, view.boxes[box].kind == BoxKind::kChip) ? along
                                                                                                           : node;
  }
  return node;
}

// The boxes that one is joined to on a side: its inputs, chips included, or its users.
std::vector<BoxId> neighboursOf(const Scene& scene, Side side, BoxId id, bool inputs) {
  const View& view = scene.view;
  std::vector<BoxId> boxes;
  for (const ViewEdgeId edgeId : scene.edgesOfBox[id]) {
    const ViewEdge& edge = view.edges[edgeId];
    if (edge.pair[side] != kNone && (inputs ? edge.to : edge.from) == id) boxes.push_back(inputs ? edge.from : edge.to);
  }
  if (!inputs && view.boxes[id].host != kNone) boxes.push_back(view.boxes[id].host);
  for (BoxId chip = id + 1; inputs && chip < view.boxes.size() && view.boxes[chip].host == id; ++chip) {
    if (includes(view.boxes[chip].sides, side)) boxes.push_back(chip);
  }
  std::erase(boxes, id);
  return boxes;
}

BoxId nextSideways(const Scene& scene, std::vector<BoxId> boxes, BoxId from, bool toRight) {
  const auto placeOf = [&](BoxId box) {
    const Point centre = rectOf(scene, box).centre();
    return toRight ? std::pair(centre.x, centre.y) : std::pair(-centre.x, -centre.y);
  };
  std::erase_if(boxes, [&](BoxId box) { return placeOf(box) <= placeOf(from); });
  return boxes.empty() ? kNone : std::ranges::min(boxes, {}, placeOf);
}

}  // namespace

std::vector<BoxId> boxesOfNode(const View& view, NodeRef node) {
  std::vector<BoxId> found;
  for (const Side side : {node.side, otherSide(node.side)}) {
    const NodeId own = view.viewed.pairOf(node)[side];
    if (own == kNone) continue;
    const NodeId drawn = drawnFor(view, {side, own}).node;
    const auto earlier = std::ssize(found);
    for (BoxId box = 0; box < view.boxes.size(); ++box) {
      if (view.boxes[box].nodes[side] == drawn && !std::binary_search(found.begin(), found.begin() + earlier, box))
        found.push_back(box);
    }
  }
  return found;
}

std::vector<BoxId> boxesOfPatch(const View& view, PatchRef patch) {
  return DrawnNodes(view).boxesOf(nodesOf(*view.viewed.diff, patch));
}

BoxId distantPartnerOf(const View& view, BoxId box) {
  const ViewBox& own = view.boxes[box];
  if (own.sides == kBothSides || sidesOf(own.nodes) != own.sides) return kNone;
  const Side other = otherSide(latestSide(own.sides));
  const NodeId partner = view.viewed.pairOf(latestOf(own.nodes))[other];
  return partner == kNone ? kNone : view.boxOf({other, partner});
}

BoxId boxHolding(const View& view, NodeRef node) {
  if (const std::vector<BoxId> boxes = boxesOfNode(view, node); !boxes.empty()) return boxes.front();
  const NodePair pair = view.viewed.pairOf(node);
  const auto found = std::ranges::find_if(view.boxes, [&](const ViewBox& box) {
    return box.kind == BoxKind::kFold && !box.isOpen && std::ranges::count(view.folds[box.fold].members, pair) > 0;
  });
  return found == view.boxes.end() ? kNone : static_cast<BoxId>(found - view.boxes.begin());
}

ViewEdgeId viewEdgeOf(const View& view, EdgeRef ref) {
  const auto found = std::ranges::find(view.edges, ref.edge, [&](const ViewEdge& edge) { return edge.pair[ref.side]; });
  return found == view.edges.end() ? kNone : static_cast<ViewEdgeId>(found - view.edges.begin());
}

NodeRef nodeOn(const ViewBox& box, Side side) {
  return box.nodes[side] != kNone ? NodeRef{side, box.nodes[side]} : latestOf(box.nodes);
}

std::vector<NodeRef> callersAround(const View& view, BoxId box) {
  std::vector<NodeRef> callers;
  while (box != kNone && (box = view.levels[view.boxes[box].level].parent) != kNone) {
    if (view.boxes[box].kind != BoxKind::kFold) callers.insert(callers.begin(), latestOf(view.boxes[box].nodes));
  }
  return callers;
}

Selection selectionOf(const View& view, BoxId box, ViewEdgeId edge, Side side) {
  if (box != kNone && view.boxes[box].kind == BoxKind::kFold) return {.fold = view.boxes[box].key};
  if (box != kNone) return {nodeOn(view.boxes[box], side)};
  if (edge == kNone) return {};
  if (view.edges[edge].pair[side] == kNone) side = otherSide(side);
  return {.edge = EdgeRef{side, view.edges[edge].pair[side]}};
}

Highlights highlightsOf(const View& view, const ViewState& state) {
  Highlights found;
  if (state.marked) found.marked = boxesOfNode(view, *state.marked);
  if (state.selection.patch) found.ringed = boxesOfPatch(view, *state.selection.patch);
  if (state.selection.node) {
    found.selected = boxesOfNode(view, *state.selection.node);
  } else if (state.selection.edge) {
    found.edge = viewEdgeOf(view, *state.selection.edge);
  } else if (const auto box = std::ranges::find(view.boxes, state.selection.fold, &ViewBox::key);
             box != view.boxes.end()) {
    found.selected = {static_cast<BoxId>(box - view.boxes.begin())};
  }
  return found;
}

Rect rectOf(const Scene& scene, BoxId box) {
  const SceneBox* drawn = scene.panes.front().find(box);
  return (drawn != nullptr ? drawn : scene.panes.back().find(box))->rect;
}

std::optional<Point> topOf(const Scene& scene, BoxKey key) {
  std::optional<Point> top;
  for (BoxId id = 0; id < scene.view.boxes.size(); ++id) {
    const ViewBox& box = scene.view.boxes[id];
    if (box.kind == BoxKind::kChip || (box.key != key && box.unfoldedFrom != key)) continue;
    const Rect rect = rectOf(scene, id);
    // A caller grows to the right of its triangle, and a fold's contents spread both ways.
    const Point point{box.key == key && box.kind == BoxKind::kNode ? rect.x : rect.centre().x, rect.y};
    if (!top || point.y < top->y) top = point;
  }
  return top;
}

std::string unseenFramesText(const Pane& pane, const Rect& area) {
  std::vector<std::uint32_t> frames;
  pane.boxIndex.forEachIn(Rect{area.centre().x, area.centre().y}.grownBy(1), [&](std::uint32_t index) {
    const SceneBox& box = pane.boxes[index];
    const bool showsTitle = box.rect.x + kTextInset >= area.x && box.rect.y >= area.y;
    if (box.appearance.shape == Shape::kFrame && !showsTitle) frames.push_back(index);
  });
  std::ranges::sort(frames);
  std::string text;
  for (const std::uint32_t index : frames) {
    const std::vector<TextLine>& lines = pane.boxes[index].appearance.lines;
    text += (text.empty() ? "in " : "  ›  ") + lines[0].text + (lines.size() > 1 ? " " + lines[1].text : "");
  }
  return text;
}

BoxId centralBox(const Scene& scene, const Rect& area) {
  std::optional<std::tuple<bool, double, BoxId>> best;
  for (const Pane& pane : scene.panes) {
    pane.boxIndex.forEachIn(area, [&](std::uint32_t index) {
      const SceneBox& box = pane.boxes[index];
      if (box.appearance.shape != Shape::kNode && box.appearance.shape != Shape::kFold) return;
      const Point offset = box.rect.centre() - area.centre();
      const std::tuple own(box.appearance.shape == Shape::kFold, std::hypot(offset.x, offset.y), box.box);
      best = std::min(best.value_or(own), own);
    });
  }
  return best ? std::get<BoxId>(*best) : kNone;
}

BoxId boxTowards(const Scene& scene, Side side, BoxId box, Arrow direction, BoxId cameFrom) {
  const Rect own = rectOf(scene, box);
  if (direction == Arrow::kUp || direction == Arrow::kDown) {
    const std::vector<BoxId> ends = neighboursOf(scene, side, box, direction == Arrow::kUp);
    const auto detour = [&](BoxId end) {
      const Point offset = rectOf(scene, end).centre() - own.centre();
      return std::tuple(end != cameFrom, scene.view.boxes[end].kind == BoxKind::kChip, std::hypot(offset.x, offset.y));
    };
    return ends.empty() ? kNone : std::ranges::min(ends, {}, detour);
  }
  const bool toRight = direction == Arrow::kRight;
  for (const bool inputs : {true, false}) {
    const std::vector<BoxId> siblings =
        cameFrom == kNone ? std::vector<BoxId>() : neighboursOf(scene, side, cameFrom, inputs);
    if (siblings.size() > 1 && std::ranges::count(siblings, box) > 0)
      return nextSideways(scene, siblings, box, toRight);
  }
  std::vector<BoxId> row;
  const Pane& pane = side == kBefore ? scene.panes.front() : scene.panes.back();
  pane.boxIndex.forEachIn({0, own.y, scene.width, own.height}, [&](std::uint32_t index) {
    const BoxId id = pane.boxes[index].box;
    if (scene.view.boxes[id].level == scene.view.boxes[box].level) row.push_back(id);
  });
  return nextSideways(scene, row, box, toRight);
}

}  // namespace opdiff
