// Tidies the seams of a finished matching.
//
// When a layer is inserted among like layers, pairs grow towards it from both ends and may meet in the middle of a
// layer, which shows as needless rewiring. Moving the seam takes several steps, of which the first make things worse.
// So, as in the Kernighan-Lin heuristic, the best step is always taken, and the walk is then undone back to its best
// point.
#pragma once

#include "core/diff/match/profile.h"
#include "core/diff/matching.h"

namespace opdiff {

// Exchanges partners for free nodes like them, where that keeps clearly more edges. Leaves alone the pairs made by pin,
// name or position, and modules that differ widely.
void tidySeams(const ProfilePair& profiles, Matching& matching);

}  // namespace opdiff
