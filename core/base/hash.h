// Hashes that are the same on every run, unlike absl::Hash, so that results may depend on them.
#pragma once

#include <cstdint>
#include <string_view>

namespace opdiff {

using Hash = std::uint64_t;

Hash hashBytes(std::string_view bytes);

// Order matters: mixHash(a, b) and mixHash(b, a) differ.
constexpr Hash mixHash(Hash seed, Hash value) {
  Hash mixed = seed * 0x9e3779b97f4a7c15U + value + 0x632be59bd9b4e019U;
  mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93U;
  mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93U;
  return mixed ^ (mixed >> 32);
}

}  // namespace opdiff
