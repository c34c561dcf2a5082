// Sums over the call graph in which a graph counts once, however many ways lead to it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

// By graph: its count, with those of all the graphs that it calls, directly or not. No count may be negative.
std::vector<std::int64_t> sumsWithCallees(const Module& module, std::span<const std::int64_t> counts);

}  // namespace opdiff
