#include "render/scene/lodging.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "core/base/grouped.h"

namespace opdiff {
namespace {

using BoxSet = absl::flat_hash_set<BoxId>;

bool canLodge(const ViewBox& box, SideMask sides) {
  return box.sides == sides && box.kind != BoxKind::kChip && !box.isOpen;
}

// By the box around a callee's frame: the box in the callee that draws its node's partner, and can share a place with
// it.
absl::flat_hash_map<BoxId, BoxId> partnersIn(const View& view, const Level& callee) {
  const ViewBox& frame = view.boxes[callee.parent];
  const Side inner = latestSide(frame.sides);
  const Side outer = otherSide(inner);
  absl::flat_hash_map<NodeId, BoxId> awaited;
  for (BoxId id = callee.firstBox; id < callee.endBox; ++id) {
    const ViewBox& box = view.boxes[id];
    if (!canLodge(box, frame.sides) || box.nodes[inner] == kNone) continue;
    if (const NodeId partner = view.viewed.pairOf({inner, box.nodes[inner]})[outer]; partner != kNone)
      awaited.emplace(partner, id);
  }
  absl::flat_hash_map<BoxId, BoxId> partners;
  const Level& around = view.levels[frame.level];
  for (BoxId id = around.firstBox; id < around.endBox && !awaited.empty(); ++id) {
    const ViewBox& box = view.boxes[id];
    const auto found = canLodge(box, maskOf(outer)) ? awaited.find(box.nodes[outer]) : awaited.end();
    if (found == awaited.end()) continue;
    // One place has one shape, and one way for edges to leave it.
    const ViewBox& partner = view.boxes[found->second];
    if (partner.kind == box.kind && (partner.ports > 0) == (box.ports > 0)) partners.emplace(id, found->second);
  }
  return partners;
}

// The paths between the places of one level, where a chip is at its host's and a lodger at its frame's.
class LevelPaths {
 public:
  LevelPaths(const View& view, const Level& level, const Lodging& lodging) : firstBox_(level.firstBox) {
    const auto placeOf = [&](BoxId box) {
      if (const std::uint32_t lodge = lodging.lodgeOf(box); lodge != kNone) return view.levels[lodge].parent;
      return view.boxes[box].host != kNone ? view.boxes[box].host : box;
    };
    std::vector<Grouped<BoxId>::Keyed> down;
    std::vector<Grouped<BoxId>::Keyed> up;
    for (ViewEdgeId id = level.firstEdge; id < level.endEdge; ++id) {
      const BoxId from = placeOf(view.edges[id].from);
      const BoxId to = placeOf(view.edges[id].to);
      down.emplace_back(from - firstBox_, to);
      up.emplace_back(to - firstBox_, from);
    }
    users_ = Grouped<BoxId>(level.endBox - firstBox_, down);
    inputs_ = Grouped<BoxId>(level.endBox - firstBox_, up);
  }

  // With the boxes themselves.
  BoxSet below(const BoxSet& boxes) const { return reached(boxes, users_); }
  BoxSet above(const BoxSet& boxes) const { return reached(boxes, inputs_); }

  // The boxes, and all that lies on a path from one of them to another.
  BoxSet closureOf(const BoxSet& boxes) const {
    BoxSet closure = below(boxes);
    absl::erase_if(closure, [sources = above(boxes)](BoxId box) { return !sources.contains(box); });
    return closure;
  }

 private:
  BoxSet reached(BoxSet boxes, const Grouped<BoxId>& steps) const {
    for (std::vector<BoxId> waiting(boxes.begin(), boxes.end()); !waiting.empty();) {
      const BoxId box = waiting.back();
      waiting.pop_back();
      for (const BoxId next : steps[box - firstBox_]) {
        if (boxes.insert(next).second) waiting.push_back(next);
      }
    }
    return boxes;
  }

  BoxId firstBox_;
  Grouped<BoxId> users_;
  Grouped<BoxId> inputs_;
};

}  // namespace

Lodging::Lodging(const View& view) : lodgers_(view.levels.size()) {
  BoxSet fullFrames;
  for (std::uint32_t level = 1; level < view.levels.size(); ++level) {
    const BoxId frame = view.levels[level].parent;
    if (view.boxes[frame].sides == kBothSides || view.boxes[frame].kind == BoxKind::kFold || fullFrames.contains(frame))
      continue;
    IdByBox partners = partnersIn(view, view.levels[level]);
    absl::erase_if(partners, [&](const auto& entry) { return lodges_.contains(entry.first); });
    if (!partners.empty()) lodgeIn(view, level, partners);
    if (!lodgers_[level].empty()) fullFrames.insert(frame);
  }
}

void Lodging::lodgeIn(const View& view, std::uint32_t level, const IdByBox& partners) {
  const BoxId frame = view.levels[level].parent;
  const LevelPaths paths(view, view.levels[view.boxes[frame].level], *this);
  const auto sides = static_cast<SideMask>(kBothSides ^ view.boxes[frame].sides);
  BoxSet lodgers{frame};
  for (const auto& [box, partner] : partners) lodgers.insert(box);

  // What cannot come in runs before the frame or after it, and so must the boxes on its far side.
  BoxSet before = paths.closureOf(lodgers);
  absl::erase_if(before, [&](BoxId box) { return box == frame || canLodge(view.boxes[box], sides); });
  BoxSet after = paths.below({frame});
  absl::erase_if(after, [&](BoxId box) { return !before.contains(box); });
  absl::erase_if(before, [&](BoxId box) { return after.contains(box); });
  const BoxSet tooEarly = paths.above(before);
  const BoxSet tooLate = paths.below(after);
  if (tooLate.contains(frame)) return;
  absl::erase_if(lodgers, [&](BoxId box) { return tooEarly.contains(box) || tooLate.contains(box); });
  if (lodgers.size() == 1) return;

  lodgers = paths.closureOf(lodgers);
  lodgers.erase(frame);
  for (const BoxId box : lodgers) {
    for (BoxId id = box; id < view.boxes.size() && (id == box || view.boxes[id].host == box); ++id) {
      lodges_.emplace(id, level);
      lodgers_[level].push_back(id);
    }
    if (const BoxId partner = find(partners, box); partner != kNone) twins_.insert({{box, partner}, {partner, box}});
  }
  std::ranges::sort(lodgers_[level]);
}

}  // namespace opdiff
