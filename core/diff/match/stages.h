// The stages of the structural matcher. Each only adds pairs; match.cpp lists them in order.
#pragma once

#include "core/diff/match/growth.h"

namespace opdiff {

// The entries' parameters by position if the signatures agree, and their results.
void pairSignatures(Growth& growth);

// Nodes whose surroundings occur once on each side, the widest surroundings first.
void pairUniqueNodes(Growth& growth);

// Like nodes that reach the same pair over a few free nodes.
void pairAcrossBridges(Growth& growth);

// Like nodes that no pair leads to: dead code, uncalled graphs and crowds of equals.
void pairLeftovers(Growth& growth);

// Nodes with different ops that stand in the same place between pairs.
void pairChangedOps(Growth& growth);

}  // namespace opdiff
