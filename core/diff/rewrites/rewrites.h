// Turns changed nodes into sentences: patches.h cuts them into patches, titles.h says what each did, and those that did
// the same are one rewrite.
#pragma once

#include "core/diff/diff.h"

namespace opdiff {

// Uses everything of `diff` but its rewrites.
std::vector<Rewrite> findRewrites(const Diff& diff);

}  // namespace opdiff
