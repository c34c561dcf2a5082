// Two graphs as one: partners become one UnionNode, and an edge that both sides have one UnionEdge.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/grouped.h"
#include "core/base/ranking.h"
#include "core/view/outline/outline.h"
#include "core/view/viewed_modules.h"

namespace opdiff {

using UnionNodeId = std::uint32_t;

struct UnionNode {
  // A node whose partner lies in neither of these graphs stands alone.
  NodePair pair{kNone, kNone};
  NodeStatus status = NodeStatus::kSame;
  bool hasChangesInside = false;
  bool standsForChangedVariable = false;
};

struct UnionEdge {
  UnionNodeId from = kNone;
  UnionNodeId to = kNone;
  Sided<EdgeId> pair{kNone, kNone};
  bool control = false;
  EdgePriority priority = EdgePriority::kHigh;
  // It passes through hidden nodes, and `pair` holds the last edges on its way.
  bool isBridged = false;
};

// Tells a producer's ports apart, by number or else by name.
using PortKey = std::pair<std::int32_t, std::string_view>;
inline PortKey portKeyOf(const Edge& edge) {
  return {edge.port, edge.port == Edge::kUnknownPort ? edge.portName.view() : std::string_view()};
}

class UnionGraph {
 public:
  // `viewed` must outlive it. `options` says which ops and edges to leave out. Given a part of its outline, only
  // the nodes in that are kept.
  UnionGraph(const ViewedModules& viewed, const Sided<GraphId>& graphs, const ViewOptions& options,
             PartId part = kNone);

  const ViewedModules& viewed() const { return *viewed_; }
  std::size_t size() const { return nodes_.size(); }
  const UnionNode& node(UnionNodeId id) const { return nodes_[id]; }
  // As the latest side that has it gives it.
  const Node& latestNode(UnionNodeId id) const { return viewed_->node(latestOf(nodes_[id].pair)); }
  // On every side that has it.
  bool isOfClass(UnionNodeId id, OpClass opClass) const;
  // A constant that nothing uses, on any side.
  bool isDead(UnionNodeId id) const;
  // kNone if the node is hidden, or not in these graphs.
  UnionNodeId idOf(NodeRef ref) const {
    const NodeId index = ref.node - firstNode_[ref.side];
    return index < idOf_[ref.side].size() ? idOf_[ref.side][index] : kNone;
  }
  // 1 if this side's file writes the node, else 0.
  int writtenNodes(UnionNodeId id, Side side) const;
  // How many written nodes were left out for their op.
  const Sided<std::int32_t>& hiddenNodes() const { return hiddenNodes_; }

  std::span<const UnionEdge> edges() const { return inputs_.all(); }
  // Data edges by slot, then control edges.
  std::span<const UnionEdge> inputs(UnionNodeId id) const { return inputs_[id]; }
  std::span<const UnionEdge> outputs(UnionNodeId id) const { return outputs_[id]; }

 private:
  void addNodes(const Sided<GraphId>& graphs, PartId part);
  UnionEdge edgeOf(const Sided<const Edge*>& pair, UnionNodeId to) const;
  std::vector<UnionEdge> listEdges(bool withControlEdges) const;
  void hideOps(const ViewOptions& options, std::vector<UnionEdge>& edges);

  const ViewedModules* viewed_;
  std::vector<UnionNode> nodes_;
  // For the range of ids that the graph spans. A report makes one of these for each of a module's graphs.
  Sided<NodeId> firstNode_{};
  Sided<std::vector<UnionNodeId>> idOf_;
  Grouped<UnionEdge> inputs_;
  Grouped<UnionEdge> outputs_;
  Sided<std::int32_t> hiddenNodes_{};
};

}  // namespace opdiff
