// Compares two JSON values member by member.
#pragma once

#include <string_view>
#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

// One kAttr change for each scalar that differs, keyed by its dotted path below `root`: "backend_config.tiles.0".
// An empty text has no members. The result is empty if a text is no JSON or nests very deeply.
std::vector<Change> differingJsonLeaves(std::string_view root, Sided<std::string_view> texts);

}  // namespace opdiff
