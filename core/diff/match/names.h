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
// Graphs correspond by name, by the roles in which nodes of one name call them, and by stem. A graph's synthetic
// parameters and results go by position.
std::vector<NodeId> findSameNamed(const ModulePair& modules, NameScope scope);

// Whether names that a compiler numbered still point to the same nodes. A pass keeps the op and the dimensions of every
// node whose name it keeps, while an edit shifts the counters. A few names can agree by chance, so most must be shared.
bool areFromOneRun(const ModulePair& modules, const std::vector<NodeId>& sameNamed);

// Whether most of the ops that its file writes only have counted names, though its family allows better ones.
bool isMostlyNameless(const Module* module);

// Whether both are constants with the same elements, too many to agree by chance. That bears out a name of any kind.
bool areOneWeight(const ModulePair& modules, Sided<NodeId> nodes);

// Whether a pair by name reads another weight now, while its old one is still there. A layer that is inserted into a
// list takes the name of the next.
bool weightsBelieNames(const Matching& matching);

// Pairs those that are still free.
void pairSameNamed(const std::vector<NodeId>& sameNamed, Matching& matching);

}  // namespace opdiff
