// A tensor that is stored in slices, read as the whole.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <vector>

#include "core/graph/tensor.h"

namespace opdiff::tf {

struct TensorSlice {
  // By dimension. It must lie within the whole.
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> sizes;
  // As many as `sizes` make.
  Tensor elements;
};

// The slices must have one type, and there must be one. Reading fails with `misfit` where they overlap or leave a hole.
// It reads each slice once, from start to end, and holds a block of each that it is in the middle of.
Tensor assembleSlices(std::vector<std::int64_t> sizes, std::vector<TensorSlice> slices, absl::Status misfit);

}  // namespace opdiff::tf
