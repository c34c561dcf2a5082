// How far one weight's real numbers lie from another's.
#pragma once

#include "core/diff/quantisation.h"
#include "core/graph/real_values.h"

namespace opdiff {

// Gives the figures alone, or says why there are none. Memory does not grow with the weights, but for their scales.
absl::StatusOr<WeightLoss> lossBetween(const LayerWeight& original, const LayerWeight& other, NumberDecoder& decoder);

}  // namespace opdiff
