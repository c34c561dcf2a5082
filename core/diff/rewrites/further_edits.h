// The changes that a title would otherwise leave out.
#pragma once

#include <string>
#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

// Adds a word for each of the pair's changes that `edits` lacks. Left out are `told` and the others of its kind, and
// what only follows: an attribute that repeats the type or came with a new op, and inputs that another patch explains.
void addEdits(const Diff& diff, NodePair pair, std::vector<std::string>& edits, const Change* told = nullptr);

// "shape and padding changed", "shape and 3 more changed", or empty.
std::string editsText(const std::vector<std::string>& edits);

}  // namespace opdiff
