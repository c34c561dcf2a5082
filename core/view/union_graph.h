// Two graphs as one: partners become one unit, and an edge that both sides have becomes one arc.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/grouped.h"
#include "core/base/ranking.h"
#include "core/view/subject.h"

namespace opdiff {

using UnitId = std::uint32_t;

struct Unit {
  // A node whose partner lies in neither of these graphs stands alone.
  NodePair nodes{kNone, kNone};
  NodeStatus status = NodeStatus::kSame;
  bool hasChangesInside = false;
};

struct Arc {
  UnitId from = kNone;
  UnitId to = kNone;
  Sided<EdgeId> edges{kNone, kNone};
  bool control = false;
  Firmness firmness = Firmness::kFirm;
};

class UnionGraph {
 public:
  // `subject` must outlive it.
  UnionGraph(const Subject& subject, const Sided<GraphId>& graphs, bool withControlEdges);

  const Subject& subject() const { return *subject_; }
  std::size_t size() const { return units_.size(); }
  const Unit& unit(UnitId id) const { return units_[id]; }
  // The unit's node on the latest side that has it.
  const Node& node(UnitId id) const { return subject_->node(latestOf(units_[id].nodes)); }
  // kNone if the node is not in these graphs.
  UnitId unitOf(NodeRef ref) const { return ref.node < unitOf_[ref.side].size() ? unitOf_[ref.side][ref.node] : kNone; }
  // 1 if the unit stands for a node that this side's file writes, else 0.
  int writtenNodes(UnitId id, Side side) const;

  std::span<const Arc> arcs() const { return inputs_.all(); }
  // Data arcs by slot, then control arcs.
  std::span<const Arc> inputs(UnitId id) const { return inputs_[id]; }
  std::span<const Arc> outputs(UnitId id) const { return outputs_[id]; }

 private:
  void addUnits(const Sided<GraphId>& graphs);
  void addArcs(bool withControlEdges);

  const Subject* subject_;
  std::vector<Unit> units_;
  Sided<std::vector<UnitId>> unitOf_;
  Grouped<Arc> inputs_;
  Grouped<Arc> outputs_;
};

}  // namespace opdiff
