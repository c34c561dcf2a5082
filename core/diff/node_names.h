// Finds the nodes that a user means by a name, as in `--pair`, `--focus` and `blame`.
#pragma once

#include <string_view>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

// HLO text writes a % before a name, and people copy it along.
inline std::string_view withoutSigil(std::string_view name) { return name.substr(name.starts_with('%') ? 1 : 0); }

// A kernel's name has an underscore for each dot and hyphen of its node's.
inline char asInKernelName(char c) { return c == '.' || c == '-' ? '_' : c; }

// The nodes called NAME or GRAPH:NAME, in the module's order. If there are none, those whose names differ from NAME
// only in a leading %, or else those whose kernels are called NAME.
std::vector<NodeId> nodesNamed(const Module& module, std::string_view name);

}  // namespace opdiff
