// The part of a scene that one level of a view makes, with its own top left corner as the origin.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "render/layout/layout.h"
#include "render/scene/lodging.h"
#include "render/scene/scene.h"

namespace opdiff {

struct LevelScene {
  double width = 0;
  double height = 0;
  // By pane.
  std::vector<std::vector<SceneBox>> boxes;
  // The level's own edges, and then its lodgers'. One that crosses a frame's rim has a part in each level.
  std::vector<ViewEdgeId> edges;
  // By the index in `edges`.
  Grouped<Point> routes;
  std::vector<int> portOffsets;
  // For each callee that opens in one of its boxes: that level's index, and where its origin lies.
  std::vector<std::pair<std::uint32_t, Point>> callees;
};

// `panes` gives each pane's sides. `built` holds, by level, those that open inside this one.
absl::StatusOr<LevelScene> buildLevelScene(const View& view, std::uint32_t level, std::span<const SideMask> panes,
                                           const Lodging& lodging, std::span<const LevelScene> built, LayoutJob& job);

// How an edge appears in a pane that shows it.
ColorRole colorRoleOfEdge(const View& view, const ViewEdge& edge, SideMask pane);

}  // namespace opdiff
