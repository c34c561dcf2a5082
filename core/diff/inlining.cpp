#include "core/diff/inlining.h"

#include "core/diff/compare/parts.h"

namespace opdiff {

std::vector<NodeId> opsInlinedFrom(const Diff& diff, NodeId call) { return diff.parts().matching.instanceOf(call); }

}  // namespace opdiff
