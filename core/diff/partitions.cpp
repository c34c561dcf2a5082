#include "core/diff/partitions.h"

#include <absl/container/flat_hash_set.h>

#include <set>
#include <utility>

namespace opdiff {
namespace {

// The node at the other end of each control edge, and whether that edge is an input.
std::vector<std::pair<NodeId, bool>> controlNeighbours(const Module& module, NodeId node) {
  std::vector<std::pair<NodeId, bool>> neighbours;
  for (const Edge& edge : module.controlInputs(node)) neighbours.emplace_back(edge.producer, true);
  for (const EdgeId id : module.outputs(node)) {
    if (module.edge(id).isControl()) neighbours.emplace_back(module.edge(id).consumer, false);
  }
  return neighbours;
}

Partition partitionOf(const Diff& diff, Side side, NodeId owner, GraphId graph) {
  const Side other = otherSide(side);
  const auto neighbours = controlNeighbours(diff.module(side), owner);
  const absl::flat_hash_set<std::pair<NodeId, bool>> ownersControls(neighbours.begin(), neighbours.end());
  Partition partition{owner};
  for (const NodeId node : diff.module(side).graph(graph).nodes) {
    if (diff.module(side).node(node).synthetic || !diff.findChange(side, node, ChangeKind::kMoved)) continue;
    partition.moved.push_back(node);
    for (const auto& [neighbour, isInput] : controlNeighbours(diff.module(other), diff.partner(side, node))) {
      const NodeId outside = diff.partner(other, neighbour);
      if (ownersControls.contains(std::pair(outside, isInput))) partition.controls.push_back({node, outside, isInput});
    }
  }
  return partition;
}

Partitioning partitioningOf(const Diff& diff, Side side) {
  const Module& module = diff.module(side);
  Partitioning found{side};
  std::set<GraphId> divided;
  for (GraphId graph = 0; graph < module.graphs().size(); ++graph) {
    if (!module.graph(graph).embedded || module.graph(graph).kind != GraphKind::kFusion) continue;
    for (const NodeId owner : module.callers(graph)) {
      if (diff.partner(side, owner) != kNone && !diff.findChange(side, owner, ChangeKind::kOp)) continue;
      Partition partition = partitionOf(diff, side, owner, graph);
      if (partition.moved.empty()) continue;
      found.partitions.push_back(std::move(partition));
      divided.insert(module.node(owner).graph);
    }
  }
  for (const GraphId graph : divided) {
    for (const NodeId id : module.graph(graph).nodes) {
      const Node& node = module.node(id);
      if (!node.synthetic && node.opClass != OpClass::kFusion && diff.partner(side, id) != kNone) {
        found.outside.push_back(id);
      }
    }
  }
  return found;
}

}  // namespace

Partitioning findPartitioning(const Diff& diff) {
  Partitioning found = partitioningOf(diff, kAfter);
  return found.partitions.empty() ? partitioningOf(diff, kBefore) : found;
}

}  // namespace opdiff
