#include "core/dump/runs.h"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "core/base/hash.h"
#include "core/base/status.h"
#include "core/dump/content.h"
#include "core/dump/step_reader.h"
#include "core/dump/step_walk.h"
#include "core/read/read_file.h"

namespace opdiff {
namespace {

class RowComparer {
 public:
  RowComparer(const TimelinePair& pair, const DiffOptions& options) : pair_(pair), options_(options) {}

  absl::StatusOr<RowComparison> compare(std::size_t row, const std::stop_token& stop) {
    const Sided<std::size_t> steps = pair_.rows[row].steps;
    if (steps[kBefore] == kNoStep || steps[kAfter] == kNoStep) return RowComparison{row};
    Sided<std::string> bytes;
    Sided<Hash> hashes{};
    for (const Side side : kSides) {
      absl::StatusOr<std::string> loaded = stepBytes(pair_.timelines[side].steps[steps[side]], stop);
      if (!loaded.ok()) return RowComparison{row, loaded.status()};
      bytes[side] = *std::move(loaded);
      hashes[side] = hashBytes(bytes[side]);
    }
    if (const std::scoped_lock lock(mutex_); known_.contains(hashes)) return RowComparison{row, {}, known_[hashes]};

    Sided<std::shared_ptr<const Module>> modules;
    for (const Side side : kSides) {
      const std::string& name = pair_.timelines[side].steps[steps[side]].content->name();
      const bool isRepeat = side == kAfter && hashes[kBefore] == hashes[kAfter];
      const auto module = isRepeat ? modules[kBefore] : readBytes(name, std::move(bytes[side]), stop);
      if (!module.ok()) return RowComparison{row, module.status()};
      modules[side] = *module;
    }
    OPDIFF_ASSIGN_OR_RETURN(std::optional<Difference> difference, differenceBetween(modules, options_, stop));
    if (!difference && pair_.rows[row].isShared()) {
      return RowComparison{row, diffModules(modules, options_, stop).status()};  // which names the two families
    }
    const std::scoped_lock lock(mutex_);
    if (difference) known_[hashes] = *difference;
    return RowComparison{row, {}, std::move(difference)};
  }

 private:
  const TimelinePair& pair_;
  const DiffOptions& options_;
  std::mutex mutex_;
  // A pass that changes neither run repeats the row before.
  std::map<Sided<Hash>, Difference> known_;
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
    }
  }

  void add(const RowComparison& comparison) {
    if (isSettled_) return;
    const AlignedStep& row = pair_.rows[comparison.row];
    const bool isFirst = row.isShared() && !std::exchange(sawShared_, true);
    if (!comparison.difference) return;
    if (!comparison.difference->isDifferent()) {
      found_.reset();
    } else if (row.isShared()) {
      if (!found_ || isFirst) found_ = {comparison.row, isFirst};
      isSettled_ = true;
    } else if (!found_ && dumpsPasses_[row.has[kBefore] ? kAfter : kBefore]) {
      found_ = {comparison.row, false};
    }
  }

  std::optional<Divergence> result() const { return found_; }

 private:
  const TimelinePair& pair_;
  Sided<bool> dumpsPasses_{};
  std::optional<Divergence> found_;
  bool sawShared_ = false;
  bool isSettled_ = false;
};

}  // namespace

absl::StatusOr<std::optional<Divergence>> compareRuns(const TimelinePair& pair, const DiffOptions& options,
                                                      const std::function<void(RowComparison)>& onRow,
                                                      const std::stop_token& stop) {
  RowComparer comparer(pair, options);
  DivergenceFinder finder(pair);
  const auto compare = [&](std::size_t row, const std::stop_token& ending) -> absl::StatusOr<Delivery> {
    OPDIFF_ASSIGN_OR_RETURN(RowComparison comparison, comparer.compare(row, ending));
    return [&finder, &onRow, comparison = std::move(comparison)] {
      finder.add(comparison);
      if (onRow) onRow(comparison);
      return true;
    };
  };
  OPDIFF_RETURN_IF_ERROR(runInOrder(pair.rows.size(), Backlog::kAny, compare, stop));
  return finder.result();
}

}  // namespace opdiff
