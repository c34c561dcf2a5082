// What `opdiff info` prints: a module's graphs and their counts.
#pragma once

#include <string>

#include "core/graph/module.h"

namespace opdiff {

// The totals, the largest graphs and the most frequent ops, in one screen.
std::string infoText(const Module& module);

// Every graph, in the form that docs/commands.md gives.
std::string infoJson(const Module& module);

}  // namespace opdiff
