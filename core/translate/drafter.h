// Walks a StableHLO module's functions and regions, and puts each op into a draft.
#pragma once

#include "core/translate/draft.h"
#include "core/translate/target.h"

namespace opdiff::translate {

// Each function becomes a block, and so does each region that is not inlined. A region's block comes after that of
// its owner.
void draftModule(const Module& module, const Target& target, Draft& draft);

}  // namespace opdiff::translate
