// Programs like the gradient of a scan with a branch in it: one loop stacks residuals, and a second reads them.
#pragma once

#include <cstdint>

#include "tests/core/diff/soundness/sample.h"

namespace opdiff::test::soundness {

// Two that differ in which residuals they stack, in what slots, and in how they add up.
Sample refactoredGradient(std::uint32_t seed);
// The same with a slip, on one side or on both. On both, it takes away what made the refactor harmless.
Sample brokenGradient(std::uint32_t seed);

}  // namespace opdiff::test::soundness
