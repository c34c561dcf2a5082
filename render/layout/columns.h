// Sets boxes one under another in their order, and starts a new column where one would grow too tall.
#pragma once

#include <span>

#include "render/layout/layout.h"

namespace opdiff {

// In the columns that need to shrink least to fit `room`; of equals, the fewest and then the most even.
Geometry layOutInColumns(const Plan& plan, std::span<const BoxSize> sizes, Point room);

}  // namespace opdiff
