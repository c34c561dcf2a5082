// The bounds that keep a proof near linear. Past one, calls stay closed or no claim is made.
#pragma once

#include <cstddef>

namespace opdiff {

// Unfolding recurses along calls.
inline constexpr int kDeepestCalls = 200;
// If inlining all calls gave more nodes and edges than this, only callees with one caller and small leaves are inlined.
constexpr std::size_t mostInlinedSize(std::size_t size) { return 8 * size + 500'000; }
inline constexpr double kLargestCheapCallee = 64;
// With their uses.
constexpr std::size_t mostTerms(std::size_t size) { return 4 * mostInlinedSize(size); }
constexpr std::size_t mostOrderSteps(std::size_t nodes) { return 64 * nodes + 4'000'000; }
// Of merging duplicates and simplifying, where each makes way for the other.
inline constexpr int kMostProofRounds = 6;
// A sum that several others use is spread into each of them only if it has this few terms.
inline constexpr std::size_t kLargestSharedSum = 32;
// Past this many terms and uses, no more sums are moved into the arms of branches.
constexpr std::size_t mostJoinedSize(std::size_t size) { return 4 * size + 100'000; }
// Past this many, a row of a stack stays a slice.
constexpr std::size_t mostRowSteps(std::size_t size) { return mostInlinedSize(size); }
// How many sums and differences a row's number may lie from its loop's counter.
inline constexpr int kDeepestRowNumber = 4;

}  // namespace opdiff
