// Decides which nodes of hidden ops a picture can do without, and where the paths through them come from.
#pragma once

#include <vector>

#include "core/view/union_graph.h"

namespace opdiff {

// Removes the nodes that `wantsHidden` names, joining each one's sources to its users with bridged edges.
// A node stays if it lies on a cycle of such nodes, or has so many sources that the bridges would crowd the picture.
// Returns each node's new id, or kNone. `edges` is sorted by consumer, and stays so.
std::vector<UnionNodeId> removeNodes(const std::vector<bool>& wantsHidden, std::vector<UnionEdge>& edges);

}  // namespace opdiff
