// Finds the nodes that a user means by a name, as in `--pair`, `--focus` and `blame`.
#pragma once

#include <string_view>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

// HLO text writes a % before a name, and people copy it along.
inline std::string_view withoutSigil(std::string_view name) { return name.substr(name.starts_with('%') ? 1 : 0); }

// The nodes called NAME or GRAPH:NAME, in the module's order. If there are none, those whose names differ from NAME
// only in a leading %.
std::vector<NodeId> nodesNamed(const Module& module, std::string_view name);

}  // namespace opdiff
