// How a graph was divided between embedded subgraphs, such as those compiled for an accelerator, and the rest.
//
//   const Partitioning found = findPartitioning(diff);
//   for (const Partition& partition : found.partitions) show(partition.owner, partition.moved);
#pragma once

#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

// A control edge of a node that moved, which its partition's owner now has in its place.
struct MovedControl {
  NodeId inside = kNone;
  NodeId outside = kNone;
  // Whether it leads from `outside` to the owner.
  bool isInput = true;
};

struct Partition {
  // A fusion that only one side has, whose graph is embedded.
  NodeId owner = kNone;
  // The nodes of that graph which the other side has outside it.
  std::vector<NodeId> moved;
  std::vector<MovedControl> controls;
};

// Every node is one of `side`.
struct Partitioning {
  Side side = kAfter;
  // In the file's order. Empty if neither side has any.
  std::vector<Partition> partitions;
  // The nodes beside the owners that both sides have.
  std::vector<NodeId> outside;
};

// Looks at the side before only if the side after has no partition.
Partitioning findPartitioning(const Diff& diff);

}  // namespace opdiff
