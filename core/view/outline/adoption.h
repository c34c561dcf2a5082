// Finds a part for the nodes whose names give them none.
#pragma once

#include <vector>

#include "core/view/outline/addresses.h"

namespace opdiff {

// `places` is by node, and what it holds already stays. A step that lies between named parts joins a neighbour. If
// `makesParts`, it may instead form a stretch with its like. Weights and constants go with their first user.
void adoptNodes(const Flow& flow, const Addresses& addresses, bool makesParts, DraftTree& tree,
                std::vector<DraftId>& places);

}  // namespace opdiff
