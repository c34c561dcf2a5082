// Finds the constants and parameters that are drawn as small chips on their users instead of as boxes.
// A chain of one such leaf and the adapters after it, all with one status, makes one chip. A weight's wrappers are part
// of its chain. Scales and zero points are not drawn unless they changed: they go with the node that reads them.
#pragma once

#include <vector>

#include "core/view/union_graph.h"

namespace opdiff {

class Chips {
 public:
  // `isTopLevel`: the graph's own inputs are worth a box. `graph` must outlive it.
  Chips(const UnionGraph& graph, bool isTopLevel);

  bool isChip(UnionNodeId node) const { return tail_[node] != kNone; }
  // Such a node counts as a chip.
  bool isHiddenScale(UnionNodeId node) const { return isHiddenScale_[node]; }
  // The last node of the chain that a chip's node is in. Its data edges lead to the hosts.
  UnionNodeId tailOf(UnionNodeId node) const { return tail_[node]; }
  // The chain that ends at `tail`, from there back to the leaf.
  std::vector<UnionNodeId> chainOf(UnionNodeId tail) const;
  // The first user of a chip's chain, on `side` if it has one there. Any other node is its own host.
  UnionNodeId hostOf(UnionNodeId node, Side side) const;

 private:
  const UnionGraph* graph_;
  std::vector<UnionNodeId> tail_;
  std::vector<bool> isHiddenScale_;
};

// The node that a chip is known by, given the last one of its chain.
NodeId leafOfChip(const Module& module, NodeId tail);

// Whether a box that lies on the chain from `node` stands for it too.
bool goesWithBox(const Module& module, NodeId node, bool isChip);

// A node and then its first user, that one's, and so on, as far as a chip's chain is ever long.
std::vector<NodeId> chainFrom(const Module& module, NodeId node);

}  // namespace opdiff
