// How weights and large constants differ, element by element. They are read in blocks, so memory does not grow with
// them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

struct TensorChange {
  // kNone on both sides if the attribute is a graph's.
  NodePair nodes;
  std::string name;
  // "f32[3,3,8]". Empty for a file.
  std::string type;
  // As Tensor has them.
  std::string_view kind;
  std::string_view unit;
  // They differ only for strings, lines and bytes, which are then compared by position.
  Sided<std::int64_t> counts{};
  // An element has changed if its bits have.
  std::int64_t changed = 0;
  // Among the changed elements that are finite numbers on both sides.
  std::optional<double> largestDifference;
  std::int64_t newNans = 0;
  std::int64_t newInfinities = 0;
};

// New NaNs and infinities first, then the largest differences.
std::vector<const TensorChange*> rankedTensorChanges(const Diff& diff);

// "3 of 216 elements changed, by up to 0.31; 1 new NaN"
std::string elementsText(const TensorChange& change);
// "dense/kernel f32[27,8]: " and the same. Printable.
std::string tensorChangeText(const TensorChange& change);

}  // namespace opdiff
