// Shows where two values differ: down to the word or number, and for JSON member by member.
#pragma once

#include <span>
#include <vector>

#include "core/diff/pair_details.h"
#include "core/view/inspect/page.h"

namespace opdiff {

// The rows of a table of what exists on `sides`. A JSON object takes a row for each member. A long value is cut to
// about `longestValue` bytes around its differences, and says how many are left out.
std::vector<PageRow> markedRows(std::span<const DetailRow> rows, SideMask sides, std::size_t longestValue);

}  // namespace opdiff
