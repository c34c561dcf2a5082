// The ops by which people tell one part of a model from another, and the words for a count of them.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/graph/module.h"

namespace opdiff {

// The most telling first.
enum class TellingOp : std::uint8_t {
  kAttentionGradient,  // a kernel for it
  kAttention,          // a kernel for it, or a softmax of the product of two activations
  kRouter,             // a top-k that picks among experts
  kWeightGradient,     // these two say what a product is for, which also counts as itself
  kOneHotProduct,
  kConvolution,
  kDot,
  kAllGather,
  kAllReduce,
  kReduceScatter,
  kAllToAll,
  kPermute,
  kLookup,  // a gather from a weight
  kScatter,
  kUpdate,  // of a weight
  kPooling,
  kTopK,
  kLogarithm,
  kSoftmax,
  kInverseRoot,
  kGather,
  kReduction,
  kExponential,
  kConcatenation,
  kOther,
};

using TellingOps = std::uint32_t;
using OpTally = std::array<std::int32_t, static_cast<std::size_t>(TellingOp::kOther) + 1>;

constexpr TellingOps setOf(TellingOp kind) { return TellingOps{1} << static_cast<unsigned>(kind); }

inline constexpr TellingOps kProducts = setOf(TellingOp::kConvolution) | setOf(TellingOp::kDot);
inline constexpr std::array kPurposesOfProducts{TellingOp::kWeightGradient, TellingOp::kOneHotProduct};

// A few nodes with one of these are a step of the model, and not the glue between two.
inline constexpr TellingOps kWeightyOps = setOf(TellingOp::kAttentionGradient) | setOf(TellingOp::kAttention) |
                                          kProducts | setOf(TellingOp::kLookup) | setOf(TellingOp::kScatter);

// As far as its op and its target tell. Flow refines it by the nodes around.
TellingOp tellingOpOf(const Node& node);

TellingOps kindsIn(const OpTally& tally);
bool holdsAny(const OpTally& tally, TellingOps kinds);
// "7 dots, 7 all-gathers". Empty if no op is telling.
std::string describeOps(const OpTally& tally);
// What such ops do, in up to `mostWords` terms: "embedding", "dense + log-softmax".
std::string nameByOps(const OpTally& tally, std::size_t mostWords);

}  // namespace opdiff
