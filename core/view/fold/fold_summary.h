// Counts what folds hide, so that nothing is hidden without a visible count.
#pragma once

#include <vector>

#include "core/view/union_graph.h"
#include "core/view/view.h"

namespace opdiff {

// Fills in the folds' contents, counts, changes, ops and rewrites. `foldOf` gives each node's fold box by side, or
// kNone.
void summariseFolds(const UnionGraph& graph, const Sided<std::vector<BoxId>>& foldOf, View& view);

}  // namespace opdiff
