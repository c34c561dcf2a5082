// Counts what folds hold, so that nothing is hidden without a visible count.
#pragma once

#include <functional>
#include <span>

#include "core/view/view.h"

namespace opdiff {

// Fills in the contents, counts, changes, ops and rewrites of the folds among a range of boxes, open ones included.
// `boxOf` gives the innermost box that holds a node, or kNone; it must have one for each of `nodes`.
void summariseFolds(std::pair<BoxId, BoxId> boxes, const Sided<std::span<const NodeId>>& nodes,
                    const std::function<BoxId(NodeRef)>& boxOf, View& view);

}  // namespace opdiff
