// Turns one union graph, already cut into pieces, into a level's boxes and links.
#pragma once

#include <vector>

#include "core/view/chips.h"
#include "core/view/view.h"

namespace opdiff {

// What becomes one box: a single unit, or a fold of several.
struct Cell {
  std::vector<UnitId> units;
  BoxKey key = 0;
  BoxKey unfoldedFrom = 0;
  // For a fold.
  std::string title;
  int repeats = 1;
};

// Appends to `view` the boxes and links of its level `level`. Every unit but the chips must be in one cell.
void addBoxesAndLinks(const UnionGraph& graph, const Chips& chips, const std::vector<Cell>& cells, std::uint32_t level,
                      View& view);

}  // namespace opdiff
