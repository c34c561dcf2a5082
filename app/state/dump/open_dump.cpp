#include "app/state/dump/open_dump.h"

#include "app/state/view/picture_request.h"
#include "core/base/status.h"
#include "core/dump/running_order.h"
#include "core/dump/step_reader.h"

namespace opdiff {

absl::StatusOr<OpenDump::Listed> OpenDump::listRuns(const Runs& runs, const std::vector<Dump>& old,
                                                    const std::stop_token& stop) {
  Listed listed{std::vector<Dump>(runs.size())};
  for (std::size_t run = 0; run < runs.size(); ++run) {
    OPDIFF_ASSIGN_OR_RETURN(listed.dumps[run], old.empty() ? openDump(runs[run], stop) : rescanDump(old[run], stop));
  }
  if (std::ranges::equal(listed.dumps, old, {}, &Dump::timelines, &Dump::timelines)) return listed;
  if (listed.dumps.size() == 2) {
    OPDIFF_ASSIGN_OR_RETURN(RunPairing pairing, pairRuns(listed.dumps[kBefore], listed.dumps[kAfter], stop));
    sortByRunningTime(pairing.pairs, stop);
    listed.lists = listTwoRuns(std::move(pairing));
  } else {
    std::vector<Timeline> timelines = listed.dumps.front().timelines;
    sortByRunningTime(timelines, stop);
    for (Timeline& timeline : timelines) listed.lists.push_back(listOneRun(std::move(timeline)));
  }
  return listed;
}

void OpenDump::open(const Runs& runs) {
  const auto work = [runs](const std::stop_token& stop) { return listRuns(runs, {}, stop); };
  document_.cancel();
  openJob_.start(tr("Listing"), work, [this, runs](absl::StatusOr<Listed> listed) {
    if (!listed.ok()) return messages_.fail(listed.status());
    const auto empty = std::ranges::find_if(listed->dumps, [](const Dump& dump) { return dump.timelines.empty(); });
    if (empty != listed->dumps.end()) messages_.fail(emptyDumpError(*empty));
    // In an empty window, an empty folder is watched: the compiler may be about to write.
    if (empty != listed->dumps.end() && !document_.loaded().viewed.isEmpty()) return;
    close();
    runs_ = runs;
    cache_ = std::make_shared<StepCache>();
    adopt(*std::move(listed));
  });
}

void OpenDump::rescan() {
  if (runs_.empty() || rescanJob_.isBusy()) return;
  const auto work = [runs = runs_, old = dumps_](const std::stop_token& stop) { return listRuns(runs, old, stop); };
  rescanJob_.start(tr("Listing"), work, [this](absl::StatusOr<Listed> listed) {
    // A folder that is gone or emptied leaves the last listing in place.
    if (listed.ok()) adopt(*std::move(listed));
  });
}

void OpenDump::adopt(Listed listed) {
  dumps_ = std::move(listed.dumps);
  if (listed.lists.empty()) return;
  for (PassList& now : listed.lists) {
    if (const auto old = std::ranges::find(lists_, now.id(), &PassList::id); old != lists_.end())
      keepSummaries(*old, now);
  }
  Q_EMIT listsReplaced(std::exchange(lists_, std::move(listed.lists)));
}

void OpenDump::cancel() {
  openJob_.cancel();
  rescanJob_.cancel();
}

void OpenDump::close() {
  cancel();
  runs_.clear();
  dumps_.clear();
  cache_.reset();
  Q_EMIT listsReplaced(std::exchange(lists_, {}));
}

void OpenDump::swapRuns() {
  rescanJob_.cancel();
  std::swap(runs_[kBefore], runs_[kAfter]);
  std::swap(dumps_[kBefore], dumps_[kAfter]);
  for (PassList& list : lists_) list = swapped(std::move(list));
}

Sided<Input> OpenDump::inputsOf(const PassPosition& position) const {
  const PassList& list = lists_[position.list];
  const Sided<std::size_t> steps = list.stepsOf(position.row, position.base);
  const auto folderOf = [](const auto& run) { return (run.front() / "").parent_path().string(); };
  const Sided<std::string> runNames = captionNames({folderOf(runs_.front()), folderOf(runs_.back())});
  Sided<Input> inputs;
  for (const Side side : kSides) {
    if (steps[side] == kNoStep) continue;
    const Side run = list.runOf(position.row, side);
    const Step& step = list.pair.timelines[run].steps[steps[side]];
    const std::string name = (step.number.empty() ? "" : step.number + " ") + step.title();
    inputs[side].source = sourceOfStep(list.hasTwoRuns() ? runNames[run] + ": " + name : name, step, cache_);
  }
  return inputs;
}

}  // namespace opdiff
