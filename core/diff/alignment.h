// Lining up two sequences in O(n log n), so that one insertion in a long list is one difference.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/hash.h"
#include "core/graph/side.h"

namespace opdiff {

// The indices, ascending, of a longest strictly increasing subsequence.
std::vector<std::uint32_t> longestIncreasing(std::span<const std::uint32_t> values);

// An index into each sequence, or kNone on the side that lacks the element.
using Mismatch = Sided<std::uint32_t>;

// The elements that were replaced, dropped or inserted, in order. Empty only if the sequences are equal.
std::vector<Mismatch> alignedMismatches(const Sided<std::vector<Hash>>& sequences);

// The same where order has no meaning: what is left once equal elements cancel.
std::vector<Mismatch> unorderedMismatches(const Sided<std::vector<Hash>>& sequences);

}  // namespace opdiff
