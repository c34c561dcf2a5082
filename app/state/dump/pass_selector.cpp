#include "app/state/dump/pass_selector.h"

#include "app/state/view/picture_request.h"
#include "core/base/status.h"
#include "core/dump/step_reader.h"
#include "core/dump/summaries.h"

namespace opdiff {
namespace {

bool showsChange(const PassFigures& figures) { return figures.difference && figures.difference->isDifferent(); }

absl::StatusOr<RunsOutcome> readFigures(const PassList& list, const DiffOptions& options,
                                        const std::function<void(PassFigures)>& add, const std::stop_token& stop) {
  if (list.hasTwoRuns()) {
    const auto addRow = [&](RowComparison row) {
      add({messageOf(row.error), row.difference ? row.difference->nodes[kAfter] : 0, kNoStep, row.difference});
    };
    return compareRuns(list.pair, options, addRow, stop);
  }
  const auto addStep = [&](const StepSummary& step) {
    add({messageOf(step.error), step.nodes, step.previous, step.difference});
  };
  OPDIFF_RETURN_IF_ERROR(summariseSteps(list.timeline(), options, list.figures.size(), addStep, stop));
  return RunsOutcome();
}

}  // namespace

Passes::Passes(Document& document, Messages& messages)
    : document_(document), messages_(messages), cache_(std::make_shared<StepCache>()) {
  pollTimer_.setInterval(std::chrono::seconds(1));
  connect(&pollTimer_, &QTimer::timeout, this, &Passes::poll);
  connect(&document, &Document::changed, this, &Passes::followDocument);
  connect(&document, &Document::failed, this, [this] { isHeld_ = false; });
}

absl::StatusOr<Passes::Listed> Passes::listAll(std::vector<Dump> dumps, const std::stop_token& stop) {
  Listed listed{std::move(dumps)};
  if (listed.dumps.size() == 2) {
    OPDIFF_ASSIGN_OR_RETURN(RunPairing pairing, pairRuns(listed.dumps[kBefore], listed.dumps[kAfter], stop));
    listed.lists = listTwoRuns(std::move(pairing));
  } else {
    for (const Timeline& timeline : listed.dumps.front().timelines) listed.lists.push_back(listOneRun(timeline));
  }
  return listed;
}

void Passes::open(const Runs& runs) {
  const auto work = [runs](const std::stop_token& stop) -> absl::StatusOr<Listed> {
    std::vector<Dump> dumps(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
      OPDIFF_ASSIGN_OR_RETURN(dumps[run], openDump(runs[run], stop));
    }
    return listAll(std::move(dumps), stop);
  };
  document_.cancel();
  listJob_.start(tr("Listing"), work, [this, runs](absl::StatusOr<Listed> listed) {
    if (!listed.ok()) return messages_.fail(listed.status());
    const auto empty = std::ranges::find_if(listed->dumps, [](const Dump& dump) { return dump.timelines.empty(); });
    if (empty != listed->dumps.end()) messages_.fail(emptyDumpError(*empty));
    // In an empty window, an empty folder is watched: the compiler may be about to write.
    if (empty != listed->dumps.end() && !document_.contents().viewed.isEmpty()) return;
    close();
    runs_ = runs;
    adoptGrowth(*std::move(listed));
    pollTimer_.start();
  });
}

void Passes::close() {
  pollTimer_.stop();
  for (Job* job : {&listJob_, &pollJob_, &figuresJob_}) job->cancel();
  runs_.clear();
  dumps_.clear();
  lists_.clear();
  isHeld_ = false;
  isListChosen_ = false;
  cache_ = std::make_shared<StepCache>();
  Q_EMIT runsChanged();
  Q_EMIT changed();
}

void Passes::holdStill() {
  listJob_.cancel();
  pollJob_.cancel();
  isHeld_ = true;
}

void Passes::swapRuns() {
  pollJob_.cancel();
  std::swap(runs_[kBefore], runs_[kAfter]);
  std::swap(dumps_[kBefore], dumps_[kAfter]);
  for (PassList& list : lists_) list = swapped(std::move(list));
  Q_EMIT runsChanged();
  isRowChosen_ = true;
  summarise();
  show(Place::kKept);
}

void Passes::poll() {
  // Two runs are compared from their start whenever they grow, so one comparison is let finish.
  const bool isComparing = isOpen() && list().hasTwoRuns() && figuresJob_.isBusy();
  if (pollJob_.isBusy() || document_.job().isBusy() || isComparing || !followsFiles_) return;
  const auto work = [old = dumps_](const std::stop_token& stop) -> absl::StatusOr<Listed> {
    std::vector<Dump> dumps(old.size());
    for (std::size_t run = 0; run < old.size(); ++run) {
      OPDIFF_ASSIGN_OR_RETURN(dumps[run], relistDump(old[run], stop));
    }
    if (std::ranges::equal(dumps, old, {}, &Dump::timelines, &Dump::timelines)) return Listed{std::move(dumps)};
    return listAll(std::move(dumps), stop);
  };
  pollJob_.start(tr("Listing"), work, [this](absl::StatusOr<Listed> listed) {
    // A folder that is gone or emptied leaves the last listing in place.
    if (listed.ok()) adoptGrowth(*std::move(listed));
  });
}

void Passes::adoptGrowth(Listed listed) {
  dumps_ = std::move(listed.dumps);
  if (listed.lists.empty()) return;
  const std::vector<PassList> old = std::exchange(lists_, std::move(listed.lists));
  for (PassList& now : lists_) {
    if (const auto found = std::ranges::find(old, now.id(), &PassList::id); found != old.end())
      keepFigures(*found, now);
  }

  const auto same = old.empty() ? lists_.end() : std::ranges::find(lists_, old[list_].id(), &PassList::id);
  if (same == lists_.end() || (!isListChosen_ && !isRowChosen_ && same != lists_.begin())) return startList(0);
  const PassList& was = old[std::exchange(list_, same - lists_.begin())];
  const std::size_t row = list().rowOfFile(was.pair.stepOf(row_).file);
  const bool isRewritten = row == kNoStep || list().pair.stepOf(row) != was.pair.stepOf(row_);
  row_ = row != kNoStep ? row : std::min(row_, list().size() - 1);
  if (base_) base_ = list().rowOfFile(was.pair.stepOf(*base_).file);
  if (base_ == kNoStep) base_.reset();
  if (was.pair.timelines != list().pair.timelines) summarise();
  if (isRewritten || list().stepsOf(row_, base_) != steps_) showUnasked();
  Q_EMIT changed();
}

void Passes::startList(std::size_t index) {
  list_ = index;
  base_.reset();
  isRowChosen_ = false;
  options_ = document_.options().withoutPairs();
  row_ = 0;
  if (list().divergence) {
    row_ = list().divergence->row;
  } else if (list().hasTwoRuns()) {
    row_ = std::ranges::find_if(list().pair.rows, &AlignedStep::isShared) - list().pair.rows.begin();
    row_ %= list().size();
  } else {
    const auto found = std::ranges::find_if(list().figures, showsChange);
    if (found != list().figures.end()) row_ = found - list().figures.begin();
  }
  summarise();
  show(Place::kFresh);
}

void Passes::chooseList(std::size_t index) {
  if (index == list_) return;
  startList(index);
  isListChosen_ = true;
}

void Passes::chooseRow(std::size_t row) {
  isRowChosen_ = true;
  row_ = row;
  // Choosing a row also resumes a summing up that was cancelled.
  if (!figuresJob_.isBusy()) summarise();
  show(whereaboutsOf(kBefore) ? Place::kKept : Place::kFresh);
}

void Passes::goTo(std::size_t list, Whereabouts where, NodeId node, const std::string& name) {
  Q_EMIT aboutToJump();
  const bool isSameList = list == list_;
  chooseList(list);
  isRowChosen_ = true;
  base_.reset();
  row_ = this->list().rowOf(where.run, where.step);
  const bool isAlone = this->list().stepsOf(row_, base_)[kAfter] == kNoStep;
  show(isSameList ? Place::kKept : Place::kFresh, Destination{{isAlone ? kBefore : where.run, node}, name});
}

void Passes::goToRemoved(std::size_t row, NodeId node, const std::string& name) {
  Q_EMIT aboutToJump();
  isRowChosen_ = true;
  base_.reset();
  row_ = row;
  show(Place::kKept, Destination{{kBefore, node}, name});
}

std::function<void()> Passes::wayBack(std::optional<Destination> destination) {
  // A dump that grows moves its lists and rows, but not their files.
  const auto fileOf = [this](std::size_t row) { return list().pair.stepOf(row).file; };
  return [this, id = list().id(), file = fileOf(row_), base = base_ ? fileOf(*base_) : "",
          destination = std::move(destination)] {
    const auto found = std::ranges::find(lists_, id, &PassList::id);
    if (found == lists_.end() || found->rowOfFile(file) == kNoStep) return;
    const bool isSameList = &*found == &list();
    chooseList(found - lists_.begin());
    isRowChosen_ = true;
    row_ = list().rowOfFile(file);
    base_ = list().rowOfFile(base);
    if (base_ == kNoStep) base_.reset();
    show(isSameList ? Place::kKept : Place::kFresh, destination);
  };
}

void Passes::setBase(std::optional<std::size_t> row) {
  isRowChosen_ = true;
  base_ = row;
  show(Place::kKept);
}

std::vector<Withheld> Passes::withheld() const {
  if (!list().hasTwoRuns()) return {};
  std::vector<Withheld> all = unreadParts(dumps_[kBefore], dumps_[kAfter]);
  for (const Withheld& each : list().withheld) tally(each, all);
  return all;
}

std::size_t Passes::neighbour(int step) const {
  if (!isOpen()) return kNoStep;
  const auto isPassedOver = [&](std::size_t row) {
    const bool isDamaged = row < list().figures.size() && !list().figures[row].error.empty();
    return isDamaged || (!showsQuietRows_ && list().isQuiet(row));
  };
  std::size_t row = row_ + step;
  while (row < list().size() && isPassedOver(row)) row += step;
  return row < list().size() ? row : kNoStep;
}

void Passes::setShowsQuietRows(bool shows) {
  showsQuietRows_ = shows;
  Q_EMIT changed();
}

std::optional<Passes::Whereabouts> Passes::whereaboutsOf(Side side) const {
  const Input& input = document_.contents().inputs[side];
  const Step* step = input.source && input.pick.empty() && isOpen() ? input.source->step() : nullptr;
  for (const Side run : kSides) {
    if (step == nullptr) break;
    const std::vector<Step>& steps = list().pair.timelines[run].steps;
    const auto found = std::ranges::find(steps, *step);
    if (found != steps.end()) return Whereabouts{run, static_cast<std::size_t>(found - steps.begin())};
  }
  return std::nullopt;
}

void Passes::show(Place place, std::optional<Destination> destination) {
  isHeld_ = false;
  steps_ = list().stepsOf(row_, base_);
  const auto folderOf = [](const std::vector<std::filesystem::path>& run) {
    return (run.front() / "").parent_path().string();
  };
  const Sided<std::string> runNames = captionNames({folderOf(runs_.front()), folderOf(runs_.back())});
  Sided<Input> inputs;
  for (const Side side : kSides) {
    if (steps_[side] == kNoStep) continue;
    const Side run = list().runOf(row_, side);
    const Step& step = list().pair.timelines[run].steps[steps_[side]];
    const std::string name = (step.number.empty() ? "" : step.number + " ") + step.title();
    inputs[side].source = sourceOfStep(list().hasTwoRuns() ? runNames[run] + ": " + name : name, step, cache_);
  }
  document_.open(std::move(inputs), place, std::move(destination));
  Q_EMIT changed();
}

void Passes::showUnasked() {
  if (!isHeld_) show(whereaboutsOf(kBefore) || isRowChosen_ ? Place::kKept : Place::kFresh);
}

void Passes::summarise() {
  figuresJob_.cancel();
  if (list().isComplete) return;
  if (list().hasTwoRuns()) lists_[list_].figures.clear();
  const auto add = [this](PassFigures figures) { addFigures(std::move(figures)); };
  const auto work = [job = &figuresJob_, list = list(), options = options_, add](const std::stop_token& stop) {
    std::size_t done = list.figures.size();
    const auto post = [&](const PassFigures& figures) {
      job->onUiThread(stop, [add, figures] { add(figures); });
      job->report(stop, tr("Summing up"), static_cast<int>(100 * ++done / list.size()));
    };
    return readFigures(list, options, post, stop);
  };
  figuresJob_.start(tr("Summing up"), work, [this](const auto& result) { finishFigures(result); });
}

void Passes::addFigures(PassFigures figures) {
  const std::size_t row = list().figures.size();
  const bool isFirstChange = showsChange(figures) && std::ranges::none_of(list().figures, showsChange);
  lists_[list_].figures.push_back(std::move(figures));
  if (isFirstChange && !isRowChosen_ && row != row_) {
    row_ = row;
    showUnasked();
  } else if (row == row_ && list().figures[row].error.empty() && list().stepsOf(row, base_) != steps_) {
    // The step before has turned out to be damaged, or of another family.
    showUnasked();
  }
  Q_EMIT figuresChanged();
}

void Passes::finishFigures(const absl::StatusOr<RunsOutcome>& result) {
  if (!result.ok()) return messages_.fail(result.status());
  lists_[list_].isComplete = true;
  lists_[list_].divergence = result->divergence;
  lists_[list_].withheld = result->withheld;
  lists_[list_].changedOptions = result->options.changes;
  const std::optional<Divergence>& divergence = result->divergence;
  // Options that no graph shows act on what is run.
  const std::size_t row = divergence ? divergence->row : list().changedOptions.empty() ? row_ : list().size() - 1;
  if (!isRowChosen_ && std::exchange(row_, row) != row) showUnasked();
  Q_EMIT figuresChanged();
}

void Passes::followDocument() {
  std::vector<std::string> warnings;
  for (const Dump& dump : dumps_) warnings.insert(warnings.end(), dump.warnings.begin(), dump.warnings.end());
  // They are said until the user starts moving about.
  if (!warnings.empty() && !isRowChosen_ && whereaboutsOf(kBefore)) {
    std::ranges::copy(document_.contents().warnings, std::back_inserter(warnings));
    messages_.warn(warnings);
  }

  const DiffOptions options = document_.contents().options.withoutPairs();
  if (!isOpen() || std::exchange(options_, options) == options) return;
  for (PassList& list : lists_) list = {std::move(list.pair), list.onlyIn};
  isRowChosen_ = true;
  summarise();
  Q_EMIT figuresChanged();
}

}  // namespace opdiff
