// Decides which nodes of hidden ops a picture can do without, and where the paths through them come from.
#pragma once

#include <vector>

#include "core/view/union_graph.h"

namespace opdiff {

// Removes the units that `wantsHidden` names, joining each one's sources to its users with bridged arcs.
// A unit stays if it lies on a cycle of such units, or has so many sources that the bridges would crowd the picture.
// Returns each unit's new id, or kNone. `arcs` is sorted by consumer, and stays so.
std::vector<UnitId> removeUnits(const std::vector<bool>& wantsHidden, std::vector<Arc>& arcs);

}  // namespace opdiff
