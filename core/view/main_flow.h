// The few edges by which a map shows how data runs through its parts.
#pragma once

#include <span>

#include "core/view/view.h"

namespace opdiff {

// Gives each level of parts its edges: into each box from the nearest earlier one that feeds it, out of a box that
// would otherwise lead nowhere, and along skip connections. `boxOfPart` has the innermost box that holds each part.
void addMainFlow(std::span<const BoxId> boxOfPart, View& view);

}  // namespace opdiff
