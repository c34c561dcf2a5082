// Every number that steers the matcher. docs/matching.md says how they combine, and how to score a change to them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace opdiff {

// What two nodes score by themselves: by the strictest label that they share, in the order of LabelLevel.
inline constexpr std::array kLabelScores{2.0F, 1.8F, 1.3F, 0.8F, 0.0F, -0.3F, -0.8F};
inline constexpr float kSameOperandShapes = 1.5F;
// For each direction and radius r at which their neighbourhoods agree, divided by r + 1.
inline constexpr float kSameNeighbourhood = 0.5F;
// For each direction in which everything that they reach agrees.
inline constexpr float kSameCone = 0.3F;
inline constexpr float kBothResults = 0.3F;
// For each of the name, the scope and the location. Together they stay below kCloseCall, so they only break ties.
inline constexpr float kSameHint = 0.08F;
// Labels leave out the number of a slot, but most slots keep theirs.
inline constexpr float kOtherPosition = -0.28F;

// By what their origins share, in the order of OriginLevel.
inline constexpr std::array kOriginScores{2.5F, 1.5F, 0.5F, 0.0F};
inline constexpr float kConflictingOrigins = -2.5F;
// On top, if one of them is the only such op of its origin. That outweighs the worst that its neighbours can say.
inline constexpr float kUniqueOrigin = 4.0F;
// Names or stacks are no evidence if they differ in more of the sure pairs than this share and this number together.
inline constexpr std::size_t kMostShiftedPercent = 10;
inline constexpr std::size_t kShiftedByChance = 1;

// What they score by neighbours that are already paired.
inline constexpr float kSharedOperand = 1.0F;  // and as much again, divided by the root of its number of users
inline constexpr float kSharedUser = 1.5F;
inline constexpr float kContradiction = -0.5F;
inline constexpr float kWorstContradictions = -3.0F;
inline constexpr float kDampedAbove = 3.0F;  // support in one direction above this counts for less:
inline constexpr float kDamping = 0.5F;      // by this factor, and at most by its square root
inline constexpr float kSameGraphs = 0.5F;
inline constexpr float kOtherGraphs = -1.0F;
inline constexpr float kBridgeBonus = 2.0F;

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
// It then waits at kLowestScore plus its score over the first of these, or over the second once a rival is better.
inline constexpr float kCloseCallDivisor = 32.0F;
inline constexpr float kOutscoredDivisor = 64.0F;

// The edit distance. A node or an edge is paid for on each side that has it.
inline constexpr int kNodeCost = 3;  // it is free, or its label differs from its partner's
inline constexpr int kLostEdgeCost = 3;
inline constexpr int kShiftedEdgeCost = 1;  // the other side has it in another slot

// For the passes of the local search, by where they start.
struct SearchLimits {
  int leastGain;          // a pass that lowers the edit distance by less is undone
  std::size_t patience;   // moves without a gain
  std::size_t mostReads;  // of edges and moves, by all passes together
};
inline constexpr SearchLimits kFromFreeNodes{.leastGain = 12, .patience = 48, .mostReads = 4'000'000};
inline constexpr SearchLimits kFromRewiredPair{.leastGain = 1, .patience = 12, .mostReads = 1'000'000};

// Generated names are used if more than this share of the smaller side's are on both sides.
inline constexpr std::size_t kSharedNamesPercent = 50;
// They are dropped again if the edit distance without them is under this share of that with them.
inline constexpr float kMostDistanceWithoutNames = 0.75F;

// An op with more operands than this takes a list, in which one insertion shifts the slots.
inline constexpr std::size_t kLongestFixedList = 8;

// Skeletons are matched if the sure pairs leave more than this share, and this number, of each side's ops free.
inline constexpr std::size_t kFreeOpsPercent = 30;
inline constexpr std::size_t kFewestFreeOps = 8;
// They are not if growth then keeps more than this share of the smaller side's edges.
inline constexpr std::size_t kKeptEdgesPercent = 67;

// Bounds that keep the work linear.
inline constexpr std::int64_t kMostSkeletonGrowth = 16;
inline constexpr std::size_t kMostPairsJudged = 2048;
inline constexpr int kMostSkeletonDepth = 100;
inline constexpr std::uint32_t kMostSkips = 3;
inline constexpr std::size_t kMostLinksRead = 64;
inline constexpr std::size_t kMostOperandsChecked = 4;
inline constexpr std::size_t kMostCombinations = 36;
inline constexpr std::uint32_t kMostRivals = 64;
inline constexpr std::size_t kFewestEditsInPlace = 64;
inline constexpr int kWidestRadius = 8;
inline constexpr int kNarrowestSeedRadius = 3;
inline constexpr int kLooseRadius = 3;
inline constexpr int kLeftoverRadius = 2;
inline constexpr int kMostBridgeSteps = 4;
inline constexpr std::size_t kMostBridgeNodes = 24;
inline constexpr std::size_t kMostFreeNodesSearched = 600;
inline constexpr int kMostSearchRounds = 4;
inline constexpr int kMostSlotRounds = 8;
inline constexpr std::size_t kMostFeedersLinked = 4;

}  // namespace opdiff
