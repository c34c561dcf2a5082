// What a picture must draw to show all of one instance of a rewrite.
#pragma once

#include <span>
#include <vector>

#include "core/view/viewed_modules.h"

namespace opdiff {

struct ShownPatch {
  // In the patch's order, and never none.
  std::vector<NodePair> nodes;
  // Each stands for a large callee that came or went with it, which would shrink the rest past reading.
  std::vector<NodeRef> closedCallers;
};

// In time about linear in the size of the patch and its callees.
ShownPatch shownPatchOf(const ViewedModules& viewed, std::span<const NodePair> patch);

}  // namespace opdiff
