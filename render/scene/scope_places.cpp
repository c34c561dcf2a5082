#include "render/scene/scope_places.h"

#include <absl/container/flat_hash_set.h>

#include <numeric>

#include "core/view/outline/outline.h"

namespace opdiff {
namespace {

constexpr std::size_t kFewestNodesOfScope = 3;
// So that some anchor is in view whenever a fair share of the scope is.
constexpr std::size_t kNodesPerAnchor = 6;

struct PlacedNode {
  Point centre;
  PartId part = kWholeModel;
  SideMask sides = 0;
};

std::vector<PlacedNode> nodesFromTheTop(const Scene& scene, const Outline& outline) {
  std::vector<PlacedNode> nodes;
  for (BoxId id = 0; id < scene.view.boxes.size(); ++id) {
    const ViewBox& box = scene.view.boxes[id];
    if (box.kind != BoxKind::kNode || box.isOpen) continue;
    const SceneBox* drawn = scene.panes.front().find(id);
    const Rect& rect = (drawn != nullptr ? drawn : scene.panes.back().find(id))->rect;
    nodes.push_back({rect.centre(), outline.partOf(latestOf(box.nodes)), box.sides});
  }
  std::ranges::stable_sort(nodes, {}, [](const PlacedNode& node) { return node.centre.y; });
  return nodes;
}

}  // namespace

std::vector<SceneScope> placeScopes(const Scene& scene) {
  const Outline* outline = scene.view.viewed.outline.get();
  if (outline == nullptr) return {};
  std::vector<SceneScope> byPart(outline->parts().size());
  for (const PlacedNode& node : nodesFromTheTop(scene, *outline)) {
    for (PartId part = node.part; part != kWholeModel && part != kNone; part = outline->part(part).parent) {
      byPart[part].anchors.push_back(node.centre);
      byPart[part].sides |= node.sides;
    }
  }
  absl::flat_hash_set<BoxKey> boxed;
  for (const ViewBox& box : scene.view.boxes) {
    if (box.isOpen) boxed.insert(box.key);
  }
  std::vector<PartId> parts(byPart.size());
  std::iota(parts.begin(), parts.end(), kWholeModel);
  std::erase_if(parts, [&](PartId id) {
    return byPart[id].anchors.size() < kFewestNodesOfScope || boxed.contains(outline->part(id).key) ||
           standsApart(outline->part(id).kind);
  });
  std::ranges::stable_sort(parts, std::greater(), [&](PartId id) { return byPart[id].anchors.size(); });

  std::vector<SceneScope> scopes;
  for (const PartId id : parts) {
    const std::vector<Point>& centres = byPart[id].anchors;
    // The middle half, since a few of a scope's nodes, such as its weights, often lie far from the rest.
    const Rect half = boundsOf(std::span(centres).subspan(centres.size() / 4, (centres.size() + 1) / 2));
    const Part& part = outline->part(id);
    scopes.push_back({part.title, byPart[id].sides, part.parent == kWholeModel, {half.width, 2 * half.height}});
    for (std::size_t i = centres.size() / 2 % kNodesPerAnchor; i < centres.size(); i += kNodesPerAnchor)
      scopes.back().anchors.push_back(centres[i]);
  }
  return scopes;
}

}  // namespace opdiff
