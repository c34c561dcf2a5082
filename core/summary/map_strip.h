// The map as one column of frames and boxes, each marked with its share of the change or of the cost.
#pragma once

#include <vector>

#include "core/summary/subject.h"

namespace opdiff {

// As ModelSummary::maps describes them.
std::vector<MapStrip> mapStripsOf(const SummarySubject& subject);

}  // namespace opdiff
