// Turns the tree of names into one that reads well: no empty parts, no chains, no crowds, and siblings in flow order.
#pragma once

#include "core/view/outline/draft.h"

namespace opdiff {

// Afterwards every census is whole, and following the heirs of any part leads to one without children.
void shapeTree(DraftTree& tree);

}  // namespace opdiff
