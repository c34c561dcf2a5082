// A type's dimensions as numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/graph/type.h"

namespace opdiff {

// Nothing unless it is an array, each size is a number, and their product fits.
std::optional<std::vector<std::int64_t>> dimensionsOf(const Type& type);

}  // namespace opdiff
