// What a reader knows of an op's meaning. Comparing through renumbered slots, and proving that two programs compute
// the same, rest on these alone. A Node's defaults promise nothing.
#pragma once

#include <cstdint>

namespace opdiff {

// The rule that an op obeys.
enum class Law : std::uint8_t {
  kNothing,
  // Result i is operand i, if their types agree.
  kIdentity,
  // The same, but it is there to keep the compiler from knowing that.
  kBarrier,

  // These move the first operand's elements. A list of numbers says how: a spelling attribute, or a constant operand.
  kReshape,    // keeps their order. The list, if any, is the new shape.
  kSlice,      // the same if it keeps them all. The list, if any, has the strides.
  kExpansion,  // the same, with dimensions of size 1 put in or taken out at the places in the list
  kBroadcast,  // operand dimension i becomes result dimension list[i]
  kStretch,    // the same, where its dimensions become the last of the result. The list is the new shape.
  kTranspose,  // result dimension i is operand dimension list[i]

  // Commutative, and associative up to rounding.
  kSum,
  kProduct,
  // The first operand less the second.
  kDifference,
  // Its callee folds the first operand's elements into the second, along the dimensions that the result lacks.
  kReduction,

  // A window of the first operand, which starts at the last operands, one for each dimension, clamped so that it fits.
  kDynamicSlice,   // gives the window
  kDynamicUpdate,  // gives the first operand, with the second in the window

  // Each is its mirror image with the operands swapped.
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,

  // A region's parameter for a value from outside, after its own; and the tuple that gathers those values. The last
  // operands of a region's owner are such tuples, one for each of its regions that captures anything.
  kCaptured,
  kCaptures,

  // It draws from a generator of its own with a fixed seed. That goes on from call to call of its function, where
  // copies of the node would each start anew.
  kSeeded,

  // The two ends of a transfer, which share an identifier.
  kSends,
  kReceives,

  // It makes a handle, and those with equal spelling attributes lead to one variable.
  kHandle,
  // It stands for a variable or a table of the program around the graph, and its operands for what that holds.
  kResource,

  // It steers control through a dataflow graph, as a Switch does, or changes a value in place, so that values alone do
  // not say what runs.
  kSteers,
};

constexpr bool movesElements(Law law) { return law >= Law::kReshape && law <= Law::kTranspose; }
constexpr bool isOrdering(Law law) { return law >= Law::kLess && law <= Law::kGreaterOrEqual; }
// Whether an ordering's operands are the other way round than in the one that stands for it and its mirror image.
constexpr bool isMirrored(Law law) { return law == Law::kGreater || law == Law::kGreaterOrEqual; }
constexpr Law unmirrored(Law law) {
  return law == Law::kGreater ? Law::kLess : law == Law::kGreaterOrEqual ? Law::kLessOrEqual : law;
}

// How freely an op may be dropped, merged with its like or moved, the freest first. Its callees are not included.
enum class Purity : std::uint8_t {
  kTotal,      // a function of its operands
  kPartial,    // the same, but it may fail or wait for other devices, so it stays in its branch or loop
  kReads,      // it reads the resources among its operands
  kDraws,      // it has a random state of its own
  kWrites,     // it changes the resources among its operands, or anything if there are none
  kReference,  // the same, and its result is a variable's memory, which its users read or change
};

// How a caller runs a callee.
enum class Binding : std::uint8_t {
  kOpaque,  // in a way of its own, as a reduction does
  // In all others, the caller's operands from Callee::firstOperand on are the callee's own parameters.
  kCall,    // once; its results are the caller's
  kBranch,  // the same, if the first operand picks it
  // Its results are the parameters of the next turn, and at last the caller's results. Without a condition, the loop
  // steers itself. Its body may then have parameters and results with fixed numbers around those that are carried, as
  // for a counter, and further results after them, which the caller stacks.
  kLoopBody,
  kLoopCondition,  // before each turn
};

}  // namespace opdiff
