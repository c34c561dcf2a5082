// Finds the free nodes that duplicate a node of the other side: removed ones that were merged into it, and added ones
// that were copied from it.
#pragma once

#include "core/diff/match/profile.h"
#include "core/diff/matching.h"

namespace opdiff {

// A node duplicates another if a user read the one in place of the other, they look alike, and so do their operands.
void markCounterparts(const ProfilePair& profiles, Matching& matching);

}  // namespace opdiff
