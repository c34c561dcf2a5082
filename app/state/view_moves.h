// Changes to a view state that take some thought. They know nothing of scenes or widgets.
#pragma once

#include <span>

#include "app/state/view_state.h"
#include "core/view/succession.h"

namespace opdiff {

// Shows other graphs, with nothing selected.
void moveToGraphs(ViewState& state, const Subject& subject, const Sided<GraphId>& graphs);

// Selects a node and opens what hides it, moving to its graph if that is not on show.
void reveal(ViewState& state, const Subject& subject, NodeRef node);

// The same for a patch's result. The rest of the patch is opened too, also where it lies in the result's callees.
void revealPatch(ViewState& state, const Subject& subject, std::span<const NodePair> patch);

// Shows only what lies within `radius` edges of a node.
void focusOn(ViewState& state, const Subject& subject, NodeRef node, Reach reach, int radius);

// Shows only the paths between two nodes. Fails if there are none.
absl::Status showPaths(ViewState& state, const Subject& subject, NodeRef one, NodeRef other);

// The same state for the next subject.
ViewState carriedOver(const ViewState& state, const Succession& succession, const Subject& next);

}  // namespace opdiff
