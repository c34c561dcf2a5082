// Where a change starts, in the words that the report and the summary share.
#pragma once

#include <string>
#include <vector>

#include "core/diff/causes.h"

namespace opdiff {

// Those from which much of the diff follows, and that no compiler made. The most followers first.
std::vector<Start> tellingStartsOf(const Diff& diff, const EditLines& lines);

// Both are printable: "convert added",
std::string startTitle(const Diff& diff, const Start& start);
// and "31 nodes follow (f32 → bf16)".
std::string followersText(const Start& start);

}  // namespace opdiff
