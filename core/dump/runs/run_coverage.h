// What a comparison of two runs did not see, as far as a difference in what they compile could hide there.
//
// A step that a later one is made from matters only through that one. So the steps that start and end a compilation
// must be compared in full, while one between them may withhold values, or be dumped by one run alone. Damage counts
// wherever it is: nothing says what it held.
#pragma once

#include <span>
#include <vector>

#include "core/diff/withheld.h"
#include "core/dump/runs/runs.h"

namespace opdiff {

// Whether a run that has the row starts or ends a compilation with it.
bool isBoundary(const TimelinePair& pair, std::size_t row);

// The same, for the end alone.
bool endsCompilation(const TimelinePair& pair, std::size_t row);

// `comparisons` are those of all its rows, in order.
std::vector<Withheld> withheldInRuns(const TimelinePair& pair, std::span<const RowComparison> comparisons);

}  // namespace opdiff
