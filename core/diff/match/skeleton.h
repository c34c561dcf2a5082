// A program as its compiler leaves it alone: one flat graph of the ops that compute. Calls, fusions and loops are
// dissolved, an op's clones are one node, and whatever only hands on, rearranges or communicates a value is an edge.
// Two skeletons can be matched where the modules have little structure in common. They prove nothing.
#pragma once

#include <optional>

#include "core/graph/module.h"

namespace opdiff {

struct Skeleton {
  Module module;
  // For each of its nodes, those of the program that it stands for, by name. A node of a function with several callers
  // is listed for each call.
  Grouped<NodeId> members;
  // For each of its nodes, the calls that lead to it.
  Grouped<NodeId> calls;
};

// Whether a skeleton has a node for it.
bool isInSkeleton(const Node& node);

// Of the entry and all that it runs. Nothing if the entry declares no results, or inlining would exceed a bound.
std::optional<Skeleton> skeletonOf(const Module& module);

}  // namespace opdiff
