// A parameter that stands for a model's variable belongs with the one that stands for that variable's partner, whatever
// their places and their uses.
#pragma once

#include "core/diff/matching.h"

namespace opdiff {

// Mends such pairs where both functions have the variable. Leaves alone what was pinned or paired by name.
void followCapturedVariables(Matching& matching);

}  // namespace opdiff
