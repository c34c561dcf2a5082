// Pairs that the user dictates or forbids.
#pragma once

#include <absl/status/status.h>

#include <span>
#include <string>

#include "core/diff/matching.h"

namespace opdiff {

// Whether `wanted` is the node's NAME, %NAME or GRAPH:NAME.
bool isCalled(const Module& module, const Node& node, std::string_view wanted);

// Fails unless each name is that of exactly one node that no other pin names.
absl::Status pairPinned(std::span<const Sided<std::string>> pins, Matching& matching);

// Unpairs those of the named nodes that are partners. Call it once the nodes are paired.
absl::Status breakPairs(std::span<const Sided<std::string>> pairs, Matching& matching);

}  // namespace opdiff
