// Turns changed nodes into sentences: patches.h cuts them into patches, titles.h names each, and equal titles are one
// rewrite.
#pragma once

#include <cstdint>
#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

// Most frequent first, but changed weights later, and last what only follows from the rest: renumbering, saving and
// restoring. Uses everything of `diff` but its rewrites.
std::vector<Rewrite> findRewrites(const Diff& diff);

enum class Ranking : std::uint8_t {
  kCount,
  kBytes,  // by the change in bytes, either way, and then by the bytes touched
  kNodes,  // by how many they take in, but renumbering last
};

std::vector<const Rewrite*> rankedRewrites(const Diff& diff, Ranking ranking);

// In all its patches, a pair counting once.
std::int64_t nodeCount(const Rewrite& rewrite);

}  // namespace opdiff
