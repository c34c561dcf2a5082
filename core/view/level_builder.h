// Turns one union graph, already cut into groups, into a level's boxes and edges.
#pragma once

#include <vector>

#include "core/view/fold/folding.h"
#include "core/view/view.h"

namespace opdiff {

// Appends to `view` the boxes and edges of its level `level`. Each open group gets a level of its own, and must come
// before those in it. Every node but the chips must be in one closed group.
void addBoxesAndEdges(const UnionGraph& graph, const Chips& chips, const std::vector<NodeGroup>& groups,
                      std::uint32_t level, View& view);

}  // namespace opdiff
