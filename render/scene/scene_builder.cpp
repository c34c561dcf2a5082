#include "render/scene/scene_builder.h"

#include "core/base/status.h"
#include "core/view/label.h"
#include "render/scene/edge_shapes.h"
#include "render/scene/level_scene.h"
#include "render/scene/stub_routes.h"

namespace opdiff {
namespace {

constexpr double kPaneMargin = 20;

std::vector<SideMask> panesFor(const ViewedModules& viewed, Arrangement arrangement) {
  if (!viewed.isPair()) return {maskOf(kBefore)};
  if (arrangement == Arrangement::kOverlay && viewed.diff) return {kBothSides};
  return {maskOf(kBefore), maskOf(kAfter)};
}

// Moves each level to where its caller's frame is, and gathers their boxes and routes.
void assemble(std::vector<LevelScene>& levels, Scene& scene) {
  std::vector<Point> origins(levels.size(), {kPaneMargin, kPaneMargin});
  std::vector<Grouped<Point>::Keyed> points;
  for (std::size_t index = 0; index < levels.size(); ++index) {
    LevelScene& level = levels[index];
    for (const auto& [callee, origin] : level.callees) origins[callee] = origins[index] + origin;
    for (std::size_t pane = 0; pane < scene.panes.size(); ++pane) {
      for (SceneBox& box : level.boxes[pane]) box.rect = box.rect.movedBy(origins[index]);
      if (index == 0) {
        scene.panes[pane].boxes = std::move(level.boxes[pane]);
      } else {
        std::ranges::move(level.boxes[pane], std::back_inserter(scene.panes[pane].boxes));
      }
    }
    std::ranges::copy(level.portOffsets, std::back_inserter(scene.portOffsets));
    const Level& own = scene.view.levels[index];
    for (ViewEdgeId edge = own.firstEdge; edge < own.endEdge; ++edge) {
      for (const Point point : level.routes[edge - own.firstEdge]) points.emplace_back(edge, point + origins[index]);
    }
  }
  scene.routes = Grouped<Point>(scene.view.edges.size(), points);
}

void finishPane(const Scene& scene, Pane& pane) {
  const View& view = scene.view;
  if (view.edgeShapes) addEdgeShapes(scene, pane);
  pane.indexOfEdge.assign(view.edges.size(), kNone);
  pane.edges.reserve(view.edges.size());
  std::vector<Rect> rects;
  for (ViewEdgeId id = 0; id < view.edges.size(); ++id) {
    const ViewEdge& edge = view.edges[id];
    const SideMask shown = sidesOf(edge.pair) & pane.sides;
    if (shown == 0) continue;
    pane.indexOfEdge[id] = static_cast<std::uint32_t>(pane.edges.size());
    pane.edges.push_back({id, colorRoleOfEdge(view, edge, pane.sides), portLabelOf(view, edge, latestSide(shown))});
    rects.push_back(boundsOf(scene.routes[id]));
  }
  pane.edgeIndex = StripIndex(std::exchange(rects, {}), scene.height);

  pane.indexOfBox.assign(view.boxes.size(), kNone);
  rects.reserve(pane.boxes.size());
  for (const SceneBox& box : pane.boxes) {
    // A box comes before its tags and captions.
    if (pane.indexOfBox[box.box] == kNone) pane.indexOfBox[box.box] = static_cast<std::uint32_t>(rects.size());
    rects.push_back(box.rect);
  }
  pane.boxIndex = StripIndex(std::move(rects), scene.height);
  pane.stubRouter = std::make_shared<StubRouter>();
}

}  // namespace

absl::StatusOr<Scene> buildScene(View view, Arrangement arrangement, LayoutJob& job) {
  const std::vector<SideMask> panes = panesFor(view.viewed, arrangement);
  std::vector<LevelScene> levels(view.levels.size());
  for (auto level = static_cast<std::uint32_t>(levels.size()); level-- > 0;) {
    OPDIFF_ASSIGN_OR_RETURN(levels[level], buildLevelScene(view, level, panes, levels, job));
  }

  Scene scene{std::move(view), levels[0].width + 2 * kPaneMargin, levels[0].height + 2 * kPaneMargin};
  scene.askedArrangement = arrangement;
  scene.notes.assign(job.notes.begin(), job.notes.end());
  for (const SideMask sides : panes) scene.panes.push_back({.sides = sides});
  assemble(levels, scene);
  if (isSmallPicture(scene.view)) drawStubsInFull(scene);
  for (Pane& pane : scene.panes) finishPane(scene, pane);

  std::vector<Grouped<ViewEdgeId>::Keyed> ends;
  for (ViewEdgeId id = 0; id < scene.view.edges.size(); ++id) {
    const ViewEdge& edge = scene.view.edges[id];
    ends.emplace_back(edge.from, id);
    if (edge.to != edge.from) ends.emplace_back(edge.to, id);
  }
  scene.edgesOfBox = Grouped<ViewEdgeId>(scene.view.boxes.size(), ends);
  return scene;
}

absl::StatusOr<Scene> buildScene(View view, Arrangement arrangement, const std::stop_token& stop) {
  LayoutWorker worker;
  LayoutJob job{worker, stop};
  return buildScene(std::move(view), arrangement, job);
}

}  // namespace opdiff
