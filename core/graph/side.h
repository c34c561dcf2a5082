// The two sides of a comparison.
#pragma once

#include <array>
#include <cstdint>

namespace opdiff {

// Not an enum class, so that it indexes a Sided directly.
enum Side : std::uint8_t { kBefore, kAfter };

inline constexpr std::array kSides{kBefore, kAfter};

constexpr Side otherSide(Side side) { return side == kBefore ? kAfter : kBefore; }

template <typename Value>
using Sided = std::array<Value, 2>;

}  // namespace opdiff
