// Compares graphs themselves: their attributes, their roots and the order of their nodes.
#pragma once

#include <vector>

#include "core/diff/compare/comparison.h"

namespace opdiff {

// Adds the graphs' changes to `comparison`. Returns, by node before, which nodes changed their place in a graph that is
// not scheduled on both sides: the fewest that explain the new order.
std::vector<bool> compareGraphs(const Matching& matching, const Rules& rules, Comparison& comparison);

// By node, its index in its graph.
std::vector<std::uint32_t> placesInGraphs(const Module& module);

}  // namespace opdiff
