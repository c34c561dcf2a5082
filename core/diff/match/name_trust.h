// Whether names that a compiler numbered still point to the same nodes.
#pragma once

#include <cstdint>
#include <vector>

#include "core/diff/match/profile.h"
#include "core/diff/matching.h"

namespace opdiff {

// A pass keeps the op and the dimensions of every node whose name it keeps. An edit shifts the counters, and then some
// names land on other nodes. A few shared names can pass that test by chance, so most must be shared.
bool namesakesAreCredible(const ModulePair& modules, const std::vector<NodeId>& namesakes);

// Whether some pair reads, in one slot, two nodes that are each paired elsewhere, as happens when names have shifted
// among like nodes.
bool hasCrossedEdges(const Matching& matching);

// Roughly how many nodes a comparison would flag.
std::int64_t countDisturbed(const ProfilePair& profiles, const Matching& matching);

}  // namespace opdiff
