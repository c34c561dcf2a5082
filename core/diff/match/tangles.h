// Undoes pairs that were made crosswise.
//
// Like nodes can be claimed from two ends, as when the gates of a recurrent cell are computed in another order. The
// chains of nodes between those ends are then paired with each other's partners. Exchanging the partners of two nodes
// only moves the crossing along, so exchanges follow it until it is gone, and are undone if it never goes.
#pragma once

#include "core/diff/match/profile.h"
#include "core/diff/matching.h"

namespace opdiff {

// Exchanges partners among equal nodes of one graph, where that keeps more edges. Leaves alone the pairs made by pin,
// name or position.
void untangle(const ProfilePair& profiles, Matching& matching);

}  // namespace opdiff
