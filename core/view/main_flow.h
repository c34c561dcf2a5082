// The few edges by which a map shows how data runs through its parts.
#pragma once

#include <span>

#include "core/view/view.h"

namespace opdiff {

// The node that an edge's value comes from, seen through tuples and calls. kNone for what is no flow between parts: a
// control edge, or a weight or a constant that they share. `viewed` must have its outline.
NodeId flowSourceOf(const ViewedModules& viewed, Side side, const Edge& edge);

// Gives each level of parts its edges: into each box from the nearest earlier one that feeds it, out of a box that
// would otherwise lead nowhere, and along skip connections. `boxOfPart` has the innermost box that holds each part.
void addMainFlow(std::span<const BoxId> boxOfPart, View& view);

}  // namespace opdiff
