// Orders a part's children, and puts those that belong together under new parts, so that few are left.
#pragma once

#include "core/view/outline/draft.h"

namespace opdiff {

// Layers with one prefix make a scope ("block_1_expand", "block_1_project"), like neighbours make a repeat, and a
// crowd is cut into ranges. The new parts' own children are left to further calls. Every census must be whole.
void gatherChildren(DraftTree& tree, DraftId parent);

// Whether this block of a repeat, or range of blocks, differs from the rest in more than its number.
bool standsOut(const Census& block, const Census& repeat);

}  // namespace opdiff
