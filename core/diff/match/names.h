// Matching by name.
#pragma once

#include <cstdint>
#include <vector>

#include "core/diff/matching.h"

namespace opdiff {

enum class NameScope : std::uint8_t {
  kGraph,      // only within corresponding graphs
  kAsTrusted,  // also across graphs, where the family numbers its names module-wide
};

// By node before: the node after that bears its name, or kNone. One to one.
// Graphs correspond by name, by the roles in which namesakes call them, and by stem. A graph's synthetic parameters
// and results go by position.
std::vector<NodeId> findNamesakes(const ModulePair& modules, NameScope scope);

// Pairs those that are still free.
void pairNamesakes(const std::vector<NodeId>& namesakes, Matching& matching);

}  // namespace opdiff
