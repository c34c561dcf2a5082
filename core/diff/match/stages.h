// The stages that have files of their own. The table in match.cpp puts them in order and shows what each does.
#pragma once

#include "core/diff/match/growth.h"

namespace opdiff {

// What was inlined or fused lives on in other nodes, and a parameter does not turn into an op.
inline bool mayChangeOp(const Node& node) {
  return !node.synthetic && node.opClass != OpClass::kParameter && node.opClass != OpClass::kCall &&
         node.opClass != OpClass::kFusion;
}

// These only add pairs.
void pairSignatures(Growth& growth);
void pairByWiring(Growth& growth);
void pairUniqueNodes(Growth& growth);
void pairByOrigin(Growth& growth);
void pairAcrossBridges(Growth& growth);
void pairLeftovers(Growth& growth);
void pairChangedOps(Growth& growth);

// Leaves alone what was pinned or paired by name.
void followCapturedVariables(const FeaturePair& features, Matching& matching);

// Names and positions pair the members of slots by their numbers. This frees them wherever pairs look rewired. Where
// such a graph has gained or lost an op, counters in names have shifted too, so it frees and returns those pairs.
std::vector<Sided<NodeId>> freeSlotMembers(Matching& matching);
// Where the first of Relu and Relu_1 goes, the second takes its name. This frees and returns the pairs by name that
// look rewired, if a node of their op is free.
std::vector<Sided<NodeId>> freeShiftedNames(Matching& matching);
// Pairs the free parameters and results of partner graphs that have one position. Needs the graphs' partners.
void pairLeftoverMembers(const FeaturePair& features, Matching& matching);
// Pairs the groups of slots, and then the slots in them. Call it once the nodes are paired.
void pairSlots(Matching& matching);

// A free node duplicates another if they look alike and their operands carry the same values.
void markCounterparts(const FeaturePair& features, Matching& matching);

}  // namespace opdiff
