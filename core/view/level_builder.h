// Turns one union graph, already cut into pieces, into a level's boxes and links.
#pragma once

#include <vector>

#include "core/view/fold/folding.h"
#include "core/view/view.h"

namespace opdiff {

// Appends to `view` the boxes and links of its level `level`. Every unit but the chips must be in one piece.
void addBoxesAndLinks(const UnionGraph& graph, const Chips& chips, const std::vector<Piece>& pieces,
                      std::uint32_t level, View& view);

}  // namespace opdiff
