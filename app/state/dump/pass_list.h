// The rows that the Passes panel lists for one module: of one run, or of two side by side.
#pragma once

#include "app/state/document/loaded_graphs.h"
#include "core/dump/runs/runs.h"
#include "core/dump/summaries.h"

namespace opdiff {

struct RunStep {
  Side run = kAfter;
  std::size_t step = 0;
};

struct NodeInRow {
  std::size_t row = 0;
  NamedNode node;
};

struct PassList {
  // A single run is the after side.
  TimelinePair pair;
  // For a module that one of two runs lacks: the run that has it.
  std::optional<Side> onlyIn;
  // Of the first rows; it grows as they are read. For two runs, `step` is the row and `stat` is between the runs.
  std::vector<StepSummary> summaries;
  // Empty for one run, and until it is complete.
  RunsOutcome outcome;
  bool isComplete = false;

  bool hasTwoRuns() const { return !pair.timelines[kBefore].steps.empty(); }
  // As far as that is known.
  bool runsDiffer() const { return outcome.divergence || !outcome.options.changes.empty(); }
  bool awaitsComparing() const { return hasTwoRuns() && !isComplete; }
  std::size_t size() const { return pair.rows.size(); }
  const Timeline& timeline() const { return pair.timelines[kAfter]; }
  // Tells it from the others in every listing.
  std::string id() const { return (onlyIn == kBefore ? "before/" : "") + timeline().id; }

  // Whether the row is known to have changed nothing or, for two runs, to leave their difference as it was. The
  // last row of two runs is what gets executed, and always counts.
  bool isUnchanged(std::size_t row) const;
  // The next (+1) or previous (-1) row that is not damaged.
  std::optional<std::size_t> neighbour(std::size_t row, int step, bool includesUnchanged) const;
  // Of two runs: what is run in the end, unless they are known to differ only before that.
  std::size_t tellingRow() const;
  // "The runs part at cse". Empty unless they are known to.
  std::string partingText() const;
  std::optional<RunStep> find(const Step& step) const;
  // The row at which a run wrote this step, and where that row shows one of the step's nodes.
  std::size_t rowOf(RunStep step) const;
  NodeInRow locate(RunStep step, NodeId node, std::string name) const;
  std::optional<std::size_t> rowOfFile(const std::string& file) const;
  // The steps that a row shows, as each side's run counts them. `base` is the row to compare one run with, if not the
  // one before. A row with nothing to be compared with has kNoStep on the after side.
  Sided<std::size_t> stepsOf(std::size_t row, std::optional<std::size_t> base) const;
  // The run that a side of those steps comes from.
  Side runOf(std::size_t row, Side side) const;
};

struct PassPosition {
  std::size_t list = 0;
  std::size_t row = 0;
  // The row that others are compared with, if not each with the one before.
  std::optional<std::size_t> base;
  // It stands for one run's whole compilation, so `row` and `base` are its ends and no choice of the user's.
  bool isWhole = false;
};

// The same by names, since a dump that grows moves its lists and rows, and with the node that was selected.
struct PassLocation {
  std::string list;
  std::string file;
  std::string baseFile;
  bool isWhole = false;
  std::optional<NamedNode> node;
};

PassLocation locationOf(const std::vector<PassList>& lists, const PassPosition& position);
// Nothing if the dump no longer has it.
std::optional<PassPosition> positionOf(const std::vector<PassList>& lists, const PassLocation& location);

PassList listOneRun(Timeline timeline, std::optional<Side> onlyIn = {});
// The pairs first, then the modules that one run lacks.
std::vector<PassList> listTwoRuns(RunPairing pairing);
// With the runs the other way round, and without summaries.
PassList swapped(PassList list);
// Takes over the summaries of `old` that still hold.
void keepSummaries(const PassList& old, PassList& now);

}  // namespace opdiff
