// A summary's figures: the costs that are known, and then counts of the graph itself.
#pragma once

#include <vector>

#include "core/summary/subject.h"

namespace opdiff {

// At most five.
std::vector<SummaryTile> tilesOfSubject(const SummarySubject& subject);

}  // namespace opdiff
