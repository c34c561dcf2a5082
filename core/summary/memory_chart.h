// The programs' live memory over a step, in few enough points to draw.
#pragma once

#include <optional>

#include "core/summary/subject.h"

namespace opdiff {

// Nothing unless a program has a schedule long enough to make a curve.
std::optional<MemoryChart> memoryChartOf(const SummarySubject& subject);

}  // namespace opdiff
