#include "core/dump/runs/runs.h"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "core/base/hash.h"
#include "core/base/status.h"
#include "core/dump/runs/run_coverage.h"
#include "core/dump/step_reader.h"
#include "core/dump/step_walk.h"

namespace opdiff {
namespace {

class RowComparer {
 public:
  RowComparer(const TimelinePair& pair, const DiffOptions& options) : pair_(pair), options_(options) {}

  absl::StatusOr<RowComparison> compare(std::size_t row, const std::stop_token& stop) {
    const Sided<std::size_t> steps = pair_.rows[row].steps;
    if (steps[kBefore] == kNoStep || steps[kAfter] == kNoStep) return RowComparison{row};
    const auto damaged = [row](Side side, const absl::Status& error) {
      return RowComparison{.row = row, .error = error, .isDamaged = {side == kBefore, side == kAfter}};
    };
    Sided<LoadedStep> loaded;
    Sided<Hash> hashes{};
    for (const Side side : kSides) {
      absl::StatusOr<LoadedStep> step = LoadedStep::of(pair_.timelines[side].steps[steps[side]], stop);
      if (!step.ok()) return damaged(side, step.status());
      loaded[side] = *std::move(step);
      hashes[side] = loaded[side].hash();
    }
    if (const std::scoped_lock lock(mutex_); known_.contains(hashes)) {
      RowComparison repeat = known_[hashes];
      repeat.row = row;
      return repeat;
    }

    Sided<std::shared_ptr<const Module>> modules;
    for (const Side side : kSides) {
      const bool isRepeat = side == kAfter && hashes[kBefore] == hashes[kAfter];
      const auto module = isRepeat ? modules[kBefore] : std::move(loaded[side]).read(stop);
      if (!module.ok()) return damaged(side, module.status());
      modules[side] = *module;
    }
    RowComparison comparison{row};
    OPDIFF_ASSIGN_OR_RETURN(comparison.stat, diffStatBetween(modules, options_, stop));
    if (!comparison.stat && pair_.rows[row].isShared()) {
      // The error names the two families.
      return RowComparison{
          .row = row, .error = diffModules(modules, options_, stop).status(), .isDamaged = {true, true}};
    }
    tallyLostParts({modules[kBefore].get(), modules[kAfter].get()}, comparison.lostParts);
    const std::scoped_lock lock(mutex_);
    if (comparison.stat) known_[hashes] = comparison;
    return comparison;
  }

 private:
  const TimelinePair& pair_;
  const DiffOptions& options_;
  std::mutex mutex_;
  // A pass that changes neither run repeats the row before.
  std::map<Sided<Hash>, RowComparison> known_;
};

// Is told of the rows in order.
class DivergenceFinder {
 public:
  explicit DivergenceFinder(const TimelinePair& pair) : pair_(pair) {
    // XLA dumps a pass only if it changed something, so a missing step means "unchanged", unless the run dumped no
    // passes at all.
    for (const Side side : kSides) {
      const std::vector<Step>& steps = pair.timelines[side].steps;
      const auto isStage = [](const Step& step) {
        return step.pass == kInputPass || step.pass.starts_with("before_") || step.pass.starts_with("after_");
      };
      dumpsPasses_[side] = !std::ranges::all_of(steps, isStage);
      isFiltered_ = isFiltered_ || std::ranges::any_of(steps, &Step::followsGap);
    }
  }

  void add(const RowComparison& comparison) {
    if (isSettled_) return;
    const AlignedStep& row = pair_.rows[comparison.row];
    const bool isFirst = row.isShared() && !std::exchange(sawShared_, true);
    isAlignmentSure_ = isAlignmentSure_ && !(isFiltered_ && sawShared_ && !row.isShared());
    isLastCompared_ = comparison.stat.has_value();
    if (!comparison.stat) return;
    const bool mayBeEarlier = std::exchange(withholds_, !comparison.stat->withheld.empty());
    if (!comparison.stat->isDifferent()) {
      found_.reset();
    } else if (row.isShared()) {
      if (!found_ || isFirst) found_ = {comparison.row, isFirst, mayBeEarlier};
      isSettled_ = isAlignmentSure_ || isBoundary(pair_, comparison.row);
    } else if (!found_ && dumpsPasses_[row.has[kBefore] ? kAfter : kBefore]) {
      found_ = {comparison.row, false, mayBeEarlier};
    }
  }

  // A run that stopped early does not differ from one that went on.
  std::optional<Divergence> result() const {
    const bool reachesEnd = isLastCompared_ && std::ranges::none_of(pair_.timelines, &Timeline::isUnfinished);
    return isSettled_ || reachesEnd ? found_ : std::nullopt;
  }

 private:
  const TimelinePair& pair_;
  Sided<bool> dumpsPasses_{};
  bool isFiltered_ = false;
  // Under different filters, two steps of one name may be different turns of that pass.
  bool isAlignmentSure_ = true;
  std::optional<Divergence> found_;
  bool sawShared_ = false;
  bool isSettled_ = false;
  // Of the latest row.
  bool isLastCompared_ = false;
  bool withholds_ = false;
};

}  // namespace

absl::StatusOr<RunsOutcome> compareRuns(const TimelinePair& pair, const DiffOptions& options,
                                        const std::function<void(RowComparison)>& onRow, const std::stop_token& stop) {
  RowComparer comparer(pair, options);
  DivergenceFinder finder(pair);
  RunCoverage coverage(pair);
  const auto compare = [&](std::size_t row, const std::stop_token& ending) -> absl::StatusOr<Delivery> {
    OPDIFF_ASSIGN_OR_RETURN(RowComparison comparison, comparer.compare(row, ending));
    return [&finder, &coverage, &onRow, comparison = std::move(comparison)] {
      finder.add(comparison);
      coverage.add(comparison);
      if (onRow) onRow(comparison);
      return true;
    };
  };
  OPDIFF_RETURN_IF_ERROR(runInOrder(pair.rows.size(), Backlog::kAny, compare, stop));
  RunsOutcome outcome{finder.result(), std::move(coverage).take()};
  OPDIFF_ASSIGN_OR_RETURN(outcome.options, compareOptions(optionFilesOf(pair.timelines), options));
  for (const Withheld& each : outcome.options.withheld) tally(each, outcome.withheld);
  return outcome;
}

}  // namespace opdiff
