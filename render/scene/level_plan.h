// The boxes and edges that are laid out in one level of a view, as the vertices and edges of a Plan.
#pragma once

#include <span>
#include <vector>

#include "render/layout/layout.h"
#include "render/scene/lodging.h"

namespace opdiff {

class LevelPlan {
 public:
  // `panes` gives each pane's sides. The arguments must outlive it.
  LevelPlan(const View& view, std::uint32_t level, std::span<const SideMask> panes, const Lodging& lodging);

  const Plan& plan() const { return plan_; }
  // The box of each of the first vertices. A lodger that has a twin is not among them.
  std::span<const BoxId> solid() const { return solid_; }
  // The sizes of the other vertices: a gate above all rows, by which edges come in to the lodgers, and one below.
  std::span<const BoxSize> gates() const { return gates_; }
  // The view's id of each of the plan's edges: the level's own, and then those of its lodgers.
  const std::vector<ViewEdgeId>& edges() const { return edges_; }

  // A chip has its host's, a lodger here its twin's if it has one, and a lodger elsewhere its frame's.
  std::uint32_t vertexOf(BoxId box) const { return vertexOf_[placeOf(box)]; }
  std::uint32_t indexOf(ViewEdgeId edge) const;
  const PlanEdge& edge(ViewEdgeId id) const { return plan_.edges[indexOf(id)]; }
  // For fixing where it meets its boxes.
  PlanEdge& edge(ViewEdgeId id) { return plan_.edges[indexOf(id)]; }
  std::span<const ViewEdgeId> edgesAt(BoxId box, bool isOutput) const { return edgesAtEnd_[endOf(box, isOutput)]; }

 private:
  // Among the level's own boxes, and then its lodgers.
  std::uint32_t placeOf(BoxId box) const;
  std::uint32_t endOf(BoxId box, bool isOutput) const { return 2 * placeOf(box) + (isOutput ? 1 : 0); }
  bool isHere(BoxId box) const { return view_.boxes[box].level == index_ || lodging_.lodgeOf(box) == index_; }
  PaneMask panesOf(SideMask sides) const;
  PlanEdge planEdgeOf(ViewEdgeId id) const;
  void addVertices();
  void listEdges();
  void favourFocus(std::vector<PlanEdge>& edges) const;
  void addGates();

  const View& view_;
  std::uint32_t index_;
  const Level& level_;
  std::span<const SideMask> panes_;
  const Lodging& lodging_;
  bool isSmall_;
  Plan plan_;
  std::vector<BoxId> solid_;
  std::vector<BoxSize> gates_;
  std::vector<std::uint32_t> vertexOf_;
  std::vector<ViewEdgeId> edges_;
  // Of the lodgers' edges.
  absl::flat_hash_map<ViewEdgeId, std::uint32_t> indices_;
  Grouped<ViewEdgeId> edgesAtEnd_;
};

}  // namespace opdiff
