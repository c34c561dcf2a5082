// Tells what some dots, convolutions and top-ks are for, by the nodes around them.
#pragma once

#include "core/view/outline/flow.h"

namespace opdiff {

// Adds kWeightGradient and kOneHotProduct to the `kindsInside` of the entry's nodes. The rest of `flow` must be known.
void markPurposesOfProducts(Flow& flow);

// Gives the kind kRouter to each top-k of a product whose choice a later product reads or is weighted by. One that
// samples a token has no such product.
void markRouters(Flow& flow);

}  // namespace opdiff
