// Finds the free nodes that duplicate a node of the other side: removed ones that were merged into it, and added ones
// that were copied from it.
#pragma once

#include "core/diff/match/profile.h"
#include "core/diff/matching.h"

namespace opdiff {

// A node duplicates another if they look alike and their operands carry the same values.
void markCounterparts(const ProfilePair& profiles, Matching& matching);

}  // namespace opdiff
