// Tells the data that a model is fed from its weights, though a compiled program takes both as parameters.
#pragma once

#include <vector>

#include "core/view/outline/flow.h"

namespace opdiff {

// Parameters of the entry, in its order. `flow` needs its orders, roles and kinds.
std::vector<NodeId> inputsOf(const Flow& flow);

}  // namespace opdiff
