// Which rewrites a picture shows first, where it cannot show them all.
#pragma once

#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

// By their heaviest op, and less so by how many nodes they take in: what happens to a convolution or a collective is
// news, and what happens to a constant or a loop's counter is none. What only follows from an edit comes after every
// edit. In time linear in the number of patches.
std::vector<const Rewrite*> weightiestRewrites(const Diff& diff);

}  // namespace opdiff
