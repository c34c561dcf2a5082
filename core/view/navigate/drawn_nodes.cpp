#include "core/view/navigate/drawn_nodes.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "core/view/chips.h"

namespace opdiff {

DrawnNodes::DrawnNodes(const View& view) : view_(view) {
  for (const Side side : kSides) {
    if (!view.viewed.modules[side]) continue;
    first_[side].assign(view.viewed.module(side).nodes().size(), kNone);
    next_[side].assign(view.boxes.size(), kNone);
    for (auto id = static_cast<BoxId>(view.boxes.size()); id-- > 0;) {
      const ViewBox& box = view.boxes[id];
      if (box.nodes[side] != kNone && includes(box.sides, side))
        next_[side][id] = std::exchange(first_[side][box.nodes[side]], id);
    }
    for (BoxId id = 0; id < view.boxes.size(); ++id) {
      if (view.boxes[id].kind != BoxKind::kFold || view.boxes[id].isOpen) continue;
      for (const NodeId node : view.folds[view.boxes[id].fold].nodes[side]) {
        if (first_[side][node] == kNone) first_[side][node] = id;
      }
    }
  }
}

BoxId DrawnNodes::firstBoxOf(NodeRef node) const {
  if (const BoxId own = first_[node.side][node.node]; own != kNone) return own;
  for (const NodeId along : chainFrom(view_.viewed.module(node.side), node.node)) {
    if (const BoxId box = first_[node.side][along]; box != kNone)
      return goesWithBox(view_.viewed.module(node.side), node.node, view_.boxes[box].kind == BoxKind::kChip) ? box
                                                                                                             : kNone;
  }
  return kNone;
}

std::vector<BoxId> DrawnNodes::boxesOf(std::span<const NodePair> nodes) const {
  std::vector<BoxId> boxes;
  absl::flat_hash_set<BoxId> taken;
  const auto take = [&](BoxId box) {
    if (taken.insert(box).second) boxes.push_back(box);
  };
  std::vector<std::pair<Side, BoxId>> repeated;
  for (const NodePair& pair : nodes) {
    for (const Side side : kSides) {
      const BoxId box = pair[side] == kNone ? kNone : firstBoxOf({side, pair[side]});
      if (box != kNone) next_[side][box] == kNone ? take(box) : void(repeated.emplace_back(side, box));
    }
  }
  // A chip of a callee belongs to a box that may itself be repeated.
  std::ranges::stable_partition(repeated, [&](const auto& entry) { return view_.boxes[entry.second].host == kNone; });
  for (const auto& [side, first] : repeated) {
    bool belongs = false;
    for (BoxId id = first; id != kNone; id = next_[side][id]) {
      const ViewBox& box = view_.boxes[id];
      if (!taken.contains(box.host != kNone ? box.host : view_.levels[box.level].parent)) continue;
      take(id);
      belongs = true;
    }
    if (!belongs) take(first);
  }
  return boxes;
}

bool DrawnNodes::drawsAll(std::span<const NodePair> nodes) const {
  return std::ranges::all_of(nodes, [&](const NodePair& pair) {
    return std::ranges::all_of(kSides, [&](Side side) {
      if (pair[side] == kNone) return true;
      const BoxId box = firstBoxOf({side, pair[side]});
      return box != kNone && view_.boxes[box].kind != BoxKind::kFold;
    });
  });
}

}  // namespace opdiff
