// Tells the data that a model is fed from its weights, though a compiled program takes both as parameters.
#pragma once

#include <string_view>
#include <vector>

#include "core/view/outline/flow.h"

namespace opdiff {

// What values of one batch have in common: the start of their dimensions, up to the first size.
std::string_view leadingSizeOf(const Module& module, NodeId id);

// Parameters of the entry, in its order. `flow` needs its orders, roles and kinds.
std::vector<NodeId> inputsOf(const Flow& flow);

}  // namespace opdiff
