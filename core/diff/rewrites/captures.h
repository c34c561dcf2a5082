// A weight that a model gains or loses shows in many places: as a variable, and as an argument and an operand of each
// function and call that hands it down. All of them belong to the patch that uses it.
#pragma once

#include <vector>

#include "core/diff/rewrites/patches.h"

namespace opdiff {

// Merges each patch that only hands such weights down into the one that uses them, if there is one.
void mergeCapturePatches(const Diff& diff, std::vector<Patch>& patches);

}  // namespace opdiff
