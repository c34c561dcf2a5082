// Gives every node of both sides its innermost part: by its name, by its partner, or by the nodes around it.
#pragma once

#include <vector>

#include "core/view/outline/draft.h"

namespace opdiff {

// By side and node. Also fills in each part's own census, and the loops' counts.
Sided<std::vector<DraftId>> placeNodes(const ViewedModules& viewed, DraftTree& tree);

}  // namespace opdiff
