#include "app/state/scene_search.h"

namespace opdiff {
namespace {

constexpr int kLongestChain = 16;

// The node at the end of the chip's chain that `node` is in, if a box shows that; else `node`.
NodeRef drawnFor(const View& view, NodeRef node) {
  const Module& module = view.subject.module(node.side);
  NodeRef along = node;
  for (int step = 0; step < kLongestChain; ++step) {
    if (const BoxId box = view.boxOf(along); box != kNone) return view.boxes[box].kind == BoxKind::kChip ? along : node;
    const std::span<const EdgeId> outputs = module.outputs(along.node);
    const auto data = std::ranges::find_if(outputs, [&](EdgeId edge) { return !module.edge(edge).isControl(); });
    if (data == outputs.end()) break;
    along.node = module.edge(*data).consumer;
  }
  return node;
}

}  // namespace

std::vector<BoxId> boxesOfNode(const View& view, NodeRef node) {
  std::vector<BoxId> found;
  for (const Side side : {node.side, otherSide(node.side)}) {
    const NodeId own = view.subject.pairOf(node)[side];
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

Rect rectOf(const Scene& scene, BoxId box) {
  const SceneBox* drawn = scene.panes.front().find(box);
  return (drawn != nullptr ? drawn : scene.panes.back().find(box))->rect;
}

std::optional<Point> topOf(const Scene& scene, BoxKey key) {
  std::optional<Point> top;
  for (BoxId id = 0; id < scene.view.boxes.size(); ++id) {
    const Box& box = scene.view.boxes[id];
    if (box.kind == BoxKind::kChip || (box.key != key && box.unfoldedFrom != key)) continue;
    const Rect rect = rectOf(scene, id);
    // A caller grows to the right of its triangle, and a fold's contents spread both ways.
    const Point point{box.key == key && box.kind == BoxKind::kNode ? rect.x : rect.centre().x, rect.y};
    if (!top || point.y < top->y) top = point;
  }
  return top;
}

Rect firstInterestOf(const Scene& scene) {
  const auto keyOf = [](const SceneBox& box) { return std::pair(box.face.glyph == Glyph::kNoGlyph, box.rect.y); };
  const SceneBox* first = nullptr;
  for (const Pane& pane : scene.panes) {
    for (const SceneBox& box : pane.boxes) {
      if (first == nullptr || keyOf(box) < keyOf(*first)) first = &box;
    }
  }
  return first != nullptr ? first->rect : Rect{};
}

}  // namespace opdiff
