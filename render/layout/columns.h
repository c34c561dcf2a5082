// Sets boxes one under another in their order, and starts a new column where one would grow too tall.
#pragma once

#include <span>

#include "render/layout/layout.h"

namespace opdiff {

// In few, even columns that need to shrink little to fit `room`. For a dozen boxes or so.
Geometry layOutInColumns(const Plan& plan, std::span<const BoxSize> sizes, Point room);

}  // namespace opdiff
