// The work of custom calls: those into libraries that XLA knows, and markers that do none.
#pragma once

#include <string_view>

#include "core/read/work/tally.h"

namespace opdiff::work {

// Any other target's is unknown.
void countCustomCall(Tally& op, std::string_view target);

// Whether the target multiplies matrices or convolves.
bool callsContraction(std::string_view target);

}  // namespace opdiff::work
