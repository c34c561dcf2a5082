// The rewrites that XLA makes while it exports StableHLO, so that a translation has the instructions that its HLO has.
// Each keeps the values, except that adding or subtracting a zero leaves the sign of a zero as it was.
#pragma once

#include "core/translate/draft.h"

namespace opdiff::translate {

// Adds the instruction or a simpler one, or finds that a value of the draft is its result. One with annotations is
// added as it is. `module` is the written one.
Value addSimplified(const Module& module, Draft& draft, Instruction instruction);

}  // namespace opdiff::translate
