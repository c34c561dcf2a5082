// Finds the constants and parameters that are drawn as small chips on their users instead of as boxes.
// A chain of one such leaf and the adapters after it, all with one status, makes one chip.
#pragma once

#include <vector>

#include "core/view/union_graph.h"

namespace opdiff {

class Chips {
 public:
  // `isTopLevel`: the graph's own inputs are worth a box. `graph` must outlive it.
  Chips(const UnionGraph& graph, bool isTopLevel);

  bool isChip(UnionNodeId node) const { return tail_[node] != kNone; }
  // The last node of the chain that a chip's node is in. Its data edges lead to the hosts.
  UnionNodeId tailOf(UnionNodeId node) const { return tail_[node]; }
  // The chain that ends at `tail`, from there back to the leaf.
  std::vector<UnionNodeId> chainOf(UnionNodeId tail) const;
  // The first user of a chip's chain, on `side` if it has one there. Any other node is its own host.
  UnionNodeId hostOf(UnionNodeId node, Side side) const;

 private:
  const UnionGraph* graph_;
  std::vector<UnionNodeId> tail_;
};

// The node that a chip is known by, given the last one of its chain.
NodeId leafOfChip(const Module& module, NodeId tail);

// A node and then its first user, that one's, and so on, as far as a chip's chain is ever long.
std::vector<NodeId> chainFrom(const Module& module, NodeId node);

}  // namespace opdiff
