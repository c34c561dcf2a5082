// Sets the bounds of repeated blocks where an author would: between two layers, from the first to the last.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/view/outline/flow.h"
#include "core/view/outline/repeats.h"

namespace opdiff {

// Where each block starts in `nodes`, and then where the last one ends. `nodes` are in the order of the flow, and their
// ops repeat exactly in `run`. Blocks around it that have the same weighty ops are taken in.
std::vector<std::size_t> boundsOfBlocks(const Flow& flow, std::span<const NodeId> nodes, const Repetition& run);

}  // namespace opdiff
