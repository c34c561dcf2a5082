// The FLOPs of a convolution, which leave out its padding and the holes of a dilated input.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/read/work/tally.h"

namespace opdiff::work {

struct SpatialAxis {
  std::int64_t input = 1;
  std::int64_t kernel = 1;
  std::int64_t output = 1;
  std::int64_t stride = 1;
  // Before the first element. It may be negative.
  std::int64_t padding = 0;
  std::int64_t inputDilation = 1;
  std::int64_t kernelDilation = 1;
};

// How many pairs of an output position and a kernel position meet an element of the input, in logarithmic time.
// Nothing if a number makes no sense or is past 2^31.
std::optional<std::int64_t> positionPairs(const SpatialAxis& axis);

// SAME pads as far as the last window reaches, and puts the smaller half in front.
std::int64_t samePadding(const SpatialAxis& axis);

// `productsPerPair` is the output's batch × the output's features × the input features of one group.
std::int64_t convolutionFlops(Tally& op, std::int64_t productsPerPair, std::span<const SpatialAxis> axes);

// By the `dim_labels` and the `window` of an HLO instruction.
std::int64_t labelledConvolutionFlops(Tally& op, const Type* input, const Type* kernel, const Type* output);

// One field of an HLO instruction's window, such as "size=". Empty if it is left out.
Integers windowField(Tally& op, std::string_view key);

// Item `index` of a list that is left out where all its items are `usual`.
std::int64_t itemOr(Tally& op, const Integers& list, std::int64_t index, std::int64_t usual);

}  // namespace opdiff::work
