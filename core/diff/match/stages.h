// The stages that have files of their own. The table in match.cpp puts them in order and shows what each does.
#pragma once

#include "core/diff/match/growth.h"

namespace opdiff {

// These only add pairs.
void pairSignatures(Growth& growth);
void pairUniqueNodes(Growth& growth);
void pairAcrossBridges(Growth& growth);
void pairLeftovers(Growth& growth);
void pairChangedOps(Growth& growth);

// Leaves alone what was pinned or paired by name.
void followCapturedVariables(const FeaturePair& features, Matching& matching);

// A free node duplicates another if they look alike and their operands carry the same values.
void markCounterparts(const FeaturePair& features, Matching& matching);

}  // namespace opdiff
