// Tells what some dots and convolutions are for, by the nodes around them.
#pragma once

#include "core/view/outline/flow.h"

namespace opdiff {

// Adds kWeightGradient and kOneHotProduct to the `kindsInside` of the entry's nodes. The rest of `flow` must be known.
void markPurposesOfProducts(Flow& flow);

}  // namespace opdiff
