// The patches of a quantisation. Each is one op with all that came or went for its sake: the wrappers around its
// weights and its result, their scales, a bias that was split off, and a clamp that its range now does.
#pragma once

#include "core/diff/rewrites/titles.h"

namespace opdiff {

// The op comes first, even if it is the same. No node lies in two, but some may be the same.
std::vector<std::vector<NodePair>> findQuantisedOps(const Diff& diff);

Description describeQuantisedOp(const Diff& diff, const Patch& patch);

}  // namespace opdiff
