// What a comparison of two runs did not see, as far as a difference in what they compile could hide there.
//
// A step that a later one is made from matters only through that one. So the steps that start and end a compilation
// must be compared in full, while one between them may withhold values, or be dumped by one run alone. Damage counts
// wherever it is: nothing says what it held.
#pragma once

#include <vector>

#include "core/diff/withheld.h"
#include "core/dump/runs/runs.h"

namespace opdiff {

// Whether a run that has the row starts or ends a compilation with it.
bool isBoundary(const TimelinePair& pair, std::size_t row);

class RunCoverage {
 public:
  // `pair` must outlive it.
  explicit RunCoverage(const TimelinePair& pair);

  // In the order of the rows.
  void add(const RowComparison& comparison);
  std::vector<Withheld> take() &&;

 private:
  void addUnshared(const RowComparison& comparison);
  void endCompilation();

  const TimelinePair& pair_;
  std::vector<Withheld> withheld_;
  // Of the current compilation. Its steps repeat a value, so each gap counts as often as the worst step has it.
  std::vector<Withheld> repeated_;
};

}  // namespace opdiff
