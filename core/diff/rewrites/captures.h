// A weight that a model gains or loses shows in many places: as a variable, and as an argument and an operand of each
// function and call that hands it down. All of them belong to the patch that uses it.
#pragma once

#include <vector>

#include "core/diff/rewrites/patches.h"

namespace opdiff {

// Whether all that changed in a model's variable is its place in the checkpoint, as when a layer is added before it.
bool onlyMovesInCheckpoint(const Diff& diff, Side side, NodeId variable);

// Merges each patch that only hands such weights down into the one that uses them, if there is one.
void mergeCapturePatches(const Diff& diff, std::vector<Patch>& patches);

}  // namespace opdiff
