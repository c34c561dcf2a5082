// Chooses the nodes of a large graph that are drawn as themselves, while the rest are folded.
// Each function returns a flag for each node, never set for a chip.
#pragma once

#include <vector>

#include "core/view/fold/ranked_graph.h"

namespace opdiff {

// The changes and their neighbours, in about `room` boxes. Where they are too many, the first instance of each of the
// weightiest rewrites stands for the rest.
std::vector<bool> showChanges(const RankedGraph& ranked, int room);

// The nodes within `radius` edges of any of `centres`.
std::vector<bool> showAround(const RankedGraph& ranked, const std::vector<UnionNodeId>& centres, int radius,
                             FocusDirection direction);

// Both ends, and the nodes on any path from one to the other.
std::vector<bool> showPathsBetween(const RankedGraph& ranked, const std::vector<UnionNodeId>& oneEnd,
                                   const std::vector<UnionNodeId>& otherEnd);

}  // namespace opdiff
