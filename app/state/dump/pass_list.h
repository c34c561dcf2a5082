// The rows that the Passes panel lists for one module: of one run, or of two side by side.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/state/document/loaded_graphs.h"
#include "core/dump/runs/runs.h"

namespace opdiff {

// What is known of a row once its graphs have been read.
struct PassFigures {
  // Why it cannot be read.
  std::string error;
  std::int64_t nodes = 0;
  // In one run: the row that `difference` is from, or kNoStep.
  std::size_t previous = kNoStep;
  // From the row before or, for two runs, between them.
  std::optional<Difference> difference;
};

struct PassList {
  // A single run is the after side.
  TimelinePair pair;
  // For a module that one of two runs lacks: the run that has it.
  std::optional<Side> onlyIn;
  // Of the first rows; it grows as they are read.
  std::vector<PassFigures> figures;
  std::optional<Divergence> divergence;
  // As RunsOutcome has them.
  std::vector<Withheld> withheld;
  std::vector<Change> changedOptions;
  bool isComplete = false;

  bool hasTwoRuns() const { return !pair.timelines[kBefore].steps.empty(); }
  std::size_t size() const { return pair.rows.size(); }
  const Timeline& timeline() const { return pair.timelines[kAfter]; }
  // Tells it from the others in every listing.
  std::string id() const { return (onlyIn == kBefore ? "before/" : "") + timeline().id; }

  // Whether the row is known to have changed nothing or, for two runs, to leave their difference as it was. The
  // last row of two runs is what gets executed, and never quiet.
  bool isQuiet(std::size_t row) const;
  // The row at which a run wrote this step.
  std::size_t rowOf(Side run, std::size_t step) const;
  // kNoStep if there is none.
  std::size_t rowOfFile(const std::string& file) const;
  // The steps that a row shows, as each side's run counts them. `base` is the row to compare one run with, if not the
  // one before. A row with nothing to be compared with has kNoStep on the after side.
  Sided<std::size_t> stepsOf(std::size_t row, std::optional<std::size_t> base) const;
  // The run that a side of those steps comes from.
  Side runOf(std::size_t row, Side side) const;
};

PassList listOneRun(Timeline timeline, std::optional<Side> onlyIn = {});
// The pairs first, then the modules that one run lacks.
std::vector<PassList> listTwoRuns(RunPairing pairing);

// With the runs the other way round, and without figures.
PassList swapped(PassList list);

// Takes over the figures of `old` that still hold.
void keepFigures(const PassList& old, PassList& now);

}  // namespace opdiff
