// Two graphs as one: partners become one unit, and an edge that both sides have becomes one arc.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/grouped.h"
#include "core/base/ranking.h"
#include "core/view/viewed_modules.h"

namespace opdiff {

using UnitId = std::uint32_t;

struct Unit {
  // A node whose partner lies in neither of these graphs stands alone.
  NodePair nodes{kNone, kNone};
  NodeStatus status = NodeStatus::kSame;
  bool hasChangesInside = false;
  bool standsForChangedVariable = false;
};

struct Arc {
  UnitId from = kNone;
  UnitId to = kNone;
  Sided<EdgeId> edges{kNone, kNone};
  bool control = false;
  ArcPriority priority = ArcPriority::kHigh;
  // It passes through hidden nodes, and `edges` are the last ones on its way.
  bool isBridged = false;
};

// Tells a producer's ports apart, by number or else by name.
using PortKey = std::pair<std::int32_t, std::string_view>;
inline PortKey portKeyOf(const Edge& edge) {
  return {edge.port, edge.port == Edge::kUnknownPort ? edge.portName.view() : std::string_view()};
}

class UnionGraph {
 public:
  // `viewed` must outlive it. `options` says which ops and edges to leave out.
  UnionGraph(const ViewedModules& viewed, const Sided<GraphId>& graphs, const ViewOptions& options);

  const ViewedModules& viewed() const { return *viewed_; }
  std::size_t size() const { return units_.size(); }
  const Unit& unit(UnitId id) const { return units_[id]; }
  // The unit's node on the latest side that has it.
  const Node& node(UnitId id) const { return viewed_->node(latestOf(units_[id].nodes)); }
  // kNone if the node is hidden, or not in these graphs.
  UnitId unitOf(NodeRef ref) const { return ref.node < unitOf_[ref.side].size() ? unitOf_[ref.side][ref.node] : kNone; }
  // 1 if the unit stands for a node that this side's file writes, else 0.
  int writtenNodes(UnitId id, Side side) const;
  // How many written nodes were left out for their op.
  const Sided<std::int32_t>& hiddenNodes() const { return hiddenNodes_; }

  std::span<const Arc> arcs() const { return inputs_.all(); }
  // Data arcs by slot, then control arcs.
  std::span<const Arc> inputs(UnitId id) const { return inputs_[id]; }
  std::span<const Arc> outputs(UnitId id) const { return outputs_[id]; }

 private:
  void addUnits(const Sided<GraphId>& graphs);
  std::vector<Arc> listArcs(bool withControlEdges) const;
  void hideOps(const ViewOptions& options, std::vector<Arc>& arcs);

  const ViewedModules* viewed_;
  std::vector<Unit> units_;
  Sided<std::vector<UnitId>> unitOf_;
  Grouped<Arc> inputs_;
  Grouped<Arc> outputs_;
  Sided<std::int32_t> hiddenNodes_{};
};

}  // namespace opdiff
