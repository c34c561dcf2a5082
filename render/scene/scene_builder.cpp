#include "render/scene/scene_builder.h"

#include "core/base/status.h"
#include "core/view/label.h"
#include "render/scene/edge_shapes.h"
#include "render/scene/level_scene.h"
#include "render/scene/scope_places.h"
#include "render/scene/stub_routes.h"

namespace opdiff {
namespace {

constexpr double kPaneMargin = 20;

std::vector<SideMask> panesFor(const ViewedModules& viewed, Arrangement arrangement) {
  if (!viewed.isPair()) return {maskOf(kBefore)};
  if (arrangement == Arrangement::kOverlay && viewed.diff) return {kBothSides};
  return {maskOf(kBefore), maskOf(kAfter)};
}

// An edge's parts come in its own direction: out of the frame where it starts, across its level, into where it ends.
void joinRoutes(const std::vector<LevelScene>& levels, const Lodging& lodging, const std::vector<Point>& origins,
                Scene& scene) {
  std::array<std::vector<Grouped<Point>::Keyed>, 3> parts;
  scene.portOffsets.resize(scene.view.edges.size());
  for (std::uint32_t index = 0; index < levels.size(); ++index) {
    const LevelScene& level = levels[index];
    for (std::size_t i = 0; i < level.edges.size(); ++i) {
      const BoxId from = scene.view.edges[level.edges[i]].from;
      const std::size_t part = scene.view.boxes[from].level == index ? 1 : lodging.lodgeOf(from) == index ? 0 : 2;
      if (part < 2) scene.portOffsets[level.edges[i]] = level.portOffsets[i];
      for (const Point point : level.routes[i]) parts[part].emplace_back(level.edges[i], point + origins[index]);
    }
  }
  parts[1].insert(parts[1].begin(), parts[0].begin(), parts[0].end());
  parts[1].insert(parts[1].end(), parts[2].begin(), parts[2].end());
  scene.routes = Grouped<Point>(scene.view.edges.size(), parts[1]);
}

// Moves each level to where its caller's frame is, and gathers their boxes and routes.
void assemble(std::vector<LevelScene>& levels, const Lodging& lodging, Scene& scene) {
  std::vector<Point> origins(levels.size(), {kPaneMargin, kPaneMargin});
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
  }
  joinRoutes(levels, lodging, origins, scene);
}

// Frames from the outermost, then the folds that hold changes, then the rest.
std::vector<std::uint32_t> titledBoxesOf(const Pane& pane) {
  std::vector<std::uint32_t> titled;
  for (std::uint32_t index = 0; index < pane.boxes.size(); ++index) {
    const BoxAppearance& appearance = pane.boxes[index].appearance;
    if ((appearance.shape == Shape::kFrame || appearance.shape == Shape::kFold) && !appearance.lines.empty())
      titled.push_back(index);
  }
  std::ranges::stable_sort(titled, {}, [&](std::uint32_t index) {
    const BoxAppearance& appearance = pane.boxes[index].appearance;
    return appearance.shape == Shape::kFrame ? 0 : appearance.colorRole == ColorRole::kHoldsChanges ? 1 : 2;
  });
  return titled;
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
    if (shown == 0 || isReplacedByCrossings(view, edge)) continue;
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
    pane.specks.push_back({static_cast<float>(box.rect.x), static_cast<float>(box.rect.y), box.appearance.shape,
                           box.appearance.colorRole, static_cast<std::uint8_t>(box.appearance.heat)});
  }
  pane.boxIndex = StripIndex(std::move(rects), scene.height);
  pane.titledBoxes = titledBoxesOf(pane);
  pane.stubRouter = std::make_shared<StubRouter>();
}

}  // namespace

absl::StatusOr<Scene> buildScene(View view, Arrangement arrangement, LayoutJob& job) {
  const std::vector<SideMask> panes = panesFor(view.viewed, arrangement);
  const Lodging lodging = panes.size() == 2 ? Lodging(view) : Lodging();
  std::vector<LevelScene> levels(view.levels.size());
  for (auto level = static_cast<std::uint32_t>(levels.size()); level-- > 0;) {
    OPDIFF_ASSIGN_OR_RETURN(levels[level], buildLevelScene(view, level, panes, lodging, levels, job));
  }

  Scene scene{std::move(view), levels[0].width + 2 * kPaneMargin, levels[0].height + 2 * kPaneMargin};
  scene.askedArrangement = arrangement;
  scene.notes.assign(job.notes.begin(), job.notes.end());
  for (const SideMask sides : panes) scene.panes.push_back({.sides = sides});
  assemble(levels, lodging, scene);
  if (isSmallPicture(scene.view)) drawStubsInFull(scene);
  for (Pane& pane : scene.panes) finishPane(scene, pane);

  std::vector<Grouped<ViewEdgeId>::Keyed> ends;
  for (ViewEdgeId id = 0; id < scene.view.edges.size(); ++id) {
    const ViewEdge& edge = scene.view.edges[id];
    ends.emplace_back(edge.from, id);
    if (edge.to != edge.from) ends.emplace_back(edge.to, id);
  }
  scene.edgesOfBox = Grouped<ViewEdgeId>(scene.view.boxes.size(), ends);
  scene.scopes = placeScopes(scene);
  return scene;
}

absl::StatusOr<Scene> buildScene(View view, Arrangement arrangement, const std::stop_token& stop) {
  LayoutWorker worker;
  LayoutJob job{worker, stop};
  return buildScene(std::move(view), arrangement, job);
}

}  // namespace opdiff
