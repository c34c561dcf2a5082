// Two models as they were before a quantiser saw them, as far as matching needs. They prove nothing.
//
// Wrappers become edges, and scales are left out. Every layer has one op, whichever does its work. A bias that is added
// to it, and a clamp, are part of the op that they follow, since quantisers split off the one and drop the other.
// Element types are left out, and so is each attribute that the other side has nowhere.
#pragma once

#include <vector>

#include "core/diff/matching.h"

namespace opdiff {

struct PlainModule {
  Module module;
  // For each of its nodes, the one that it stands for and then those that follow that one.
  std::vector<std::vector<NodeId>> members;
};

PlainModule plainModuleOf(const Module& module, const Module& other);

// The pairs of the real modules that follow from those of the plain ones: their members, and the constants that those
// read in one role.
std::vector<std::pair<NodePair, Evidence>> pairsBehind(const ModulePair& modules, const Sided<PlainModule>& plain,
                                                       const Matching& ofPlain);

// A wrapper is never what became of an op, nor a scale of a weight.
void unpairWrappersFromOps(Matching& matching);

}  // namespace opdiff
