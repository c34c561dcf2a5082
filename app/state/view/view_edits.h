// The edits of a view state that take some thought. They know nothing of scenes or widgets.
#pragma once

#include <span>

#include "app/state/view/view_state.h"
#include "core/view/navigate/node_mapping.h"
#include "core/view/outline/outline.h"

namespace opdiff {

// The callers along a shortest way from the entry, outermost first.
std::vector<NodeRef> pathToGraphs(const ViewedModules& viewed, const Sided<GraphId>& graphs);

// Shows other graphs, with nothing selected. It leaves the map or the summary.
void moveToGraphs(ViewState& state, const ViewedModules& viewed, const Sided<GraphId>& graphs);

// Selects a node and opens what hides it, moving to its graph if that is not on show.
void reveal(ViewState& state, const ViewedModules& viewed, NodeRef node);

// Selects the first of these nodes and opens what hides any of them, on both sides. It moves to the innermost graph
// from which they can all be seen, and opens the callers between. Of a graph's several callers it takes one in `patch`.
void revealTogether(ViewState& state, const ViewedModules& viewed, std::span<const NodePair> nodes,
                    std::span<const NodePair> patch);

// Moves to the map, opens the parts around this one and selects it. `viewed` must have its outline.
void revealPart(ViewState& state, const ViewedModules& viewed, PartId part);

// Shows only what lies within `radius` edges of a node.
void focusOn(ViewState& state, const ViewedModules& viewed, NodeRef node, FocusDirection direction, int radius);

// Shows only the paths between two nodes. Fails if there are none.
absl::Status showPaths(ViewState& state, const ViewedModules& viewed, NodeRef one, NodeRef other);

// The same state for the modules that are viewed next.
ViewState carriedOver(const ViewState& state, const NodeMapping& mapping, const ViewedModules& next);

}  // namespace opdiff
