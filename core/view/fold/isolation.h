// Cuts a graph so that a few nodes stand by themselves, with all that leads to them and all that follows in folds.
#pragma once

#include <vector>

#include "core/view/fold/folding.h"

namespace opdiff {

// If there are more `members` than `mostBoxes`, they are folded too, with what lies between them, into about so many
// groups. Those that are `pinned` keep boxes of their own. Both are by node, and name no chip.
std::vector<NodeGroup> isolate(const RankedGraph& ranked, const std::vector<bool>& members,
                               const std::vector<bool>& pinned, std::size_t mostBoxes);

}  // namespace opdiff
