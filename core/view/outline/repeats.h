// Finds the stretches of a sequence in which one block repeats, such as the layers of an unrolled model.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/hash.h"

namespace opdiff {

struct Repetition {
  std::size_t start = 0;
  // The length of its block.
  std::size_t period = 0;
  std::size_t repeats = 0;

  std::size_t end() const { return start + period * repeats; }
  friend bool operator==(const Repetition&, const Repetition&) = default;
};

// The few longest stretches of two or more blocks, in order and not overlapping. Stretches shorter than
// `leastLength` are left out. Takes time linear in the sequence's length.
std::vector<Repetition> findRepeats(std::span<const Hash> sequence, std::size_t leastLength);

}  // namespace opdiff
