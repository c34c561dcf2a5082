// Which call a node of the side after came in by. A function's ops bear one stack however often it is called, so only
// the structure can tell its instances apart.
#pragma once

#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

// The ops after that stand for what this call of the side before ran. Known only where the modules were matched by
// their skeletons; elsewhere the call's patch has them.
std::vector<NodeId> opsInlinedFrom(const Diff& diff, NodeId call);

}  // namespace opdiff
