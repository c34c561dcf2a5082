// Every number that steers the structural matcher. docs/matching.md says how they combine.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace opdiff {

// What two nodes score by themselves: by the strictest label that they share, in the order of Likeness.
inline constexpr std::array kLabelScores{2.0F, 1.8F, 1.3F, 0.8F, 0.0F, -0.3F, -0.8F};
inline constexpr float kSameOperandShapes = 1.5F;
// For each direction and radius r at which their neighbourhoods agree, divided by r + 1.
inline constexpr float kSameNeighbourhood = 0.5F;
// For each direction in which everything that they reach agrees.
inline constexpr float kSameReach = 0.3F;
inline constexpr float kBothResults = 0.3F;
// For each of the name, the scope and the location. Together they stay below kCloseCall, so they only break ties.
inline constexpr float kSameHint = 0.08F;

// What they score by neighbours that are already paired.
inline constexpr float kSharedOperand = 1.0F;  // and as much again, divided by the root of its number of users
inline constexpr float kSharedUser = 1.5F;
inline constexpr float kContradiction = -0.5F;
inline constexpr float kWorstContradictions = -3.0F;
inline constexpr float kAmpleSupport = 3.0F;  // more than this in one direction counts for less
inline constexpr float kSameGraphs = 0.5F;
inline constexpr float kOtherGraphs = -1.0F;
inline constexpr float kBridged = 2.0F;

// Factors on a neighbour's support.
inline constexpr float kOtherSlot = 0.6F;
inline constexpr float kSwappedOperands = 0.95F;
inline constexpr float kShortcut = 0.7F;
inline constexpr float kEachSkip = 0.9F;
inline constexpr float kDistantUser = 0.5F;

// How low a score is taken, early and late.
inline constexpr float kSureScore = 5.5F;
inline constexpr float kGoodScore = 3.5F;
inline constexpr float kFairScore = 1.7F;
inline constexpr float kLowestScore = 1.0F;
// A candidate waits while a rival is within this of its score.
inline constexpr float kCloseCall = 0.3F;

// Structure overrules numbered names if it flags less than this share of the nodes that they flag.
inline constexpr float kOverrulingShare = 0.75F;

// How many more edges a moved seam must keep.
inline constexpr int kLeastSeamGain = 2;

// What an exchange of partners scores for an edge that it keeps in its slot, or in another.
inline constexpr int kKeptEdge = 3;
inline constexpr int kShiftedEdge = 2;

// An op with more operands than this takes a list, in which one insertion shifts the slots.
inline constexpr std::size_t kLongestFixedList = 8;

// Bounds that keep the work linear.
inline constexpr std::uint32_t kMostSkips = 3;
inline constexpr std::size_t kMostLinksRead = 64;
inline constexpr std::size_t kMostCombinations = 36;
inline constexpr std::uint32_t kMostRivals = 64;
inline constexpr int kWidestRadius = 8;
inline constexpr int kNarrowestSeedRadius = 3;
inline constexpr int kLooseRadius = 3;
inline constexpr int kLongestBridge = 4;
inline constexpr std::size_t kWidestBridge = 24;
inline constexpr std::size_t kWidestSeam = 600;   // free nodes
inline constexpr std::size_t kSeamPatience = 48;  // steps without a gain
inline constexpr std::size_t kMostSeamEdgesRead = 4'000'000;
inline constexpr std::size_t kTanglePatience = 12;  // exchanges without a gain
inline constexpr int kMostTangleRounds = 4;
inline constexpr std::size_t kMostTangleEdgesRead = 1'000'000;

}  // namespace opdiff
