// Cuts a long run of nodes without scopes where its ops repeat, as the layers of an unrolled model do.
#pragma once

#include <vector>

#include "core/view/outline/draft.h"
#include "core/view/outline/flow.h"

namespace opdiff {

// Moves the graph's steps from the parts that hold many of them into new ones. `places` is by node.
void cutLongStretches(const Flow& flow, GraphId graph, DraftTree& tree, std::vector<DraftId>& places);

}  // namespace opdiff
