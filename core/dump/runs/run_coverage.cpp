#include "core/dump/runs/run_coverage.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/status.h"

namespace opdiff {
namespace {

bool startsAnew(const TimelinePair& pair, std::size_t row, Side side) {
  const std::size_t step = pair.rows[row].steps[side];
  return pair.rows[row].has[side] && (step == 0 || pair.timelines[side].steps[step].startsAnew);
}

Withheld lackOfStep(const TimelinePair& pair, std::size_t row) {
  const Side lacking = pair.rows[row].has[kBefore] ? kAfter : kBefore;
  const bool isLast = row + 1 == pair.rows.size();
  const char* noun = isLast ? "last stage" : pair.rows[row].steps[lacking] == kNoStep ? "first stage" : "step";
  const std::string advice = "only the other run has " + pair.stepOf(row).title() +
                             "; dump both with the same flags, let them finish, and copy the whole dump";
  return {{noun, advice}, 1, oriented(lacking, true, false)};
}

}  // namespace

bool isBoundary(const TimelinePair& pair, std::size_t row) {
  return startsAnew(pair, row, kBefore) || startsAnew(pair, row, kAfter) || endsCompilation(pair, row);
}

bool endsCompilation(const TimelinePair& pair, std::size_t row) {
  return std::ranges::any_of(kSides, [&](Side side) {
    if (!pair.rows[row].has[side]) return false;
    const std::vector<Step>& steps = pair.timelines[side].steps;
    const std::size_t next = pair.rows[row].steps[side] + 1;
    return next == steps.size() || steps[next].startsAnew;
  });
}

std::vector<Withheld> withheldInRuns(const TimelinePair& pair, std::span<const RowComparison> comparisons) {
  std::vector<Withheld> withheld;
  const bool areFinished = std::ranges::none_of(pair.timelines, &Timeline::isUnfinished);
  if (!areFinished) {
    const Gap gap{"last stage",
                  "the compiler crashed or is still running, or files are missing; let it finish, and copy the "
                  "whole dump"};
    withheld.push_back({gap, 1, {pair.timelines[kBefore].isUnfinished, pair.timelines[kAfter].isUnfinished}});
  }
  // Of the current compilation. Its steps repeat a value, so each gap counts as often as the worst step has it.
  std::vector<Withheld> repeated;
  const auto endCompilation = [&] {
    for (const Withheld& each : std::exchange(repeated, {})) tally(each, withheld);
  };
  for (const RowComparison& comparison : comparisons) {
    if (startsAnew(pair, comparison.row, kBefore) && startsAnew(pair, comparison.row, kAfter)) endCompilation();
    if (!comparison.error.ok()) {
      // A run stands at its damaged step for as long as the other goes on alone.
      const std::string message = messageOf(comparison.error);
      keepMost({{"step", message.substr(0, message.find('\n'))}, 1, comparison.isDamaged}, withheld);
      continue;
    }
    for (const Withheld& each : comparison.lostParts) keepMost(each, repeated);
    if (!isBoundary(pair, comparison.row)) continue;
    if (pair.rows[comparison.row].isShared() && comparison.stat) {
      for (const Withheld& each : comparison.stat->withheld) keepMost(each, repeated);
    } else if (areFinished) {  // or that has been said
      tally(lackOfStep(pair, comparison.row), withheld);
    }
  }
  endCompilation();
  return withheld;
}

}  // namespace opdiff
