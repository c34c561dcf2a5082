// Finds the nodes that come from a place in the user's program, as `blame` and the search take it.
//
//   const std::vector<NodeId> nodes = nodesFrom(module, "model.py:28");
#pragma once

#include <string_view>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

// Whether it reads as FILE:LINE, with or without a column, and not as GRAPH:NAME.
bool isSourceLine(std::string_view text);

// For a source line: the nodes that have it anywhere on their stacks. The file may come with any of its last folders.
// For any other text: those with that op name, or its last parts, as a profile spells it with or without ":TYPE".
// If there are none, those in that scope. A scope may be written without the transforms around it: "mlp" for
// "jvp(mlp)". In the order of their ids.
std::vector<NodeId> nodesFrom(const Module& module, std::string_view origin);

}  // namespace opdiff
