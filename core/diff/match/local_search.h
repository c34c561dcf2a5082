// Improves a finished matching by giving nodes other partners.
//
// The objective is the graph edit distance under the matching: the cost of each node that is free or whose label
// differs from its partner's, and of each edge that the other side lacks or has in another slot.
#pragma once

#include <cstdint>

#include "core/diff/match/node_features.h"
#include "core/diff/matching.h"

namespace opdiff {

// Leaves out the operands of a node that has too many to read.
std::int64_t editDistance(const FeaturePair& features, const Matching& matching);

// Keeps the number of pairs, and those that were made by pin, name or position.
void lowerEditDistance(const FeaturePair& features, Matching& matching);

}  // namespace opdiff
