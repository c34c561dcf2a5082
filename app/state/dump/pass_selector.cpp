#include "app/state/dump/pass_selector.h"

#include "core/dump/whole_compilation.h"

namespace opdiff {

std::optional<RunStep> PassSelector::stepOn(Side side) const {
  const Input& input = document_.loaded().inputs[side];
  if (!input.source || !input.source->step || !input.pick.empty() || !dump_.isOpen()) return std::nullopt;
  return list().find(*input.source->step);
}

void PassSelector::chooseList(std::size_t index) {
  if (index == at_.list) return;
  startList(index);
  isListChosen_ = true;
}

void PassSelector::chooseRow(std::size_t row) {
  // This also resumes a summing up that was cancelled.
  if (!summariser_.job().isBusy()) summariser_.start(at_.list);
  showChosen({at_.list, row, at_.isWhole ? std::nullopt : at_.base},
             stepOn(kBefore) ? OnLoad::kKeepView : OnLoad::kResetView);
}

void PassSelector::chooseWhole() {
  showChosen(wholeOf(at_.list), stepOn(kBefore) ? OnLoad::kKeepView : OnLoad::kResetView);
}

void PassSelector::setSuspended(bool isSuspended) {
  isSuspended_ = isSuspended;
  if (isSuspended) job_.cancel();
}

void PassSelector::choose(const PassPosition& position, std::optional<NamedNode> node) {
  const OnLoad onLoad = position.list == at_.list ? OnLoad::kKeepView : OnLoad::kResetView;
  chooseList(position.list);
  showChosen(position, onLoad, std::move(node));
}

void PassSelector::setShowsUnchangedRows(bool shows) {
  showsUnchangedRows_ = shows;
  Q_EMIT changed();
}

void PassSelector::followLists(const std::vector<PassList>& old) {
  const std::vector<PassList>& lists = dump_.lists();
  if (lists.empty()) {
    job_.cancel();
    isSuspended_ = isListChosen_ = false;
    return Q_EMIT changed();
  }
  const auto same = old.empty() ? lists.end() : std::ranges::find(lists, old[at_.list].id(), &PassList::id);
  if (same == lists.end() || (!isListChosen_ && !isRowChosen_ && same != lists.begin())) return startList(0);
  const TimelinePair& was = old[std::exchange(at_.list, same - lists.begin())].pair;
  const std::optional<std::size_t> row = list().rowOfFile(was.stepOf(at_.row).file);
  const bool isRewritten = !row || list().pair.stepOf(*row) != was.stepOf(at_.row);
  at_.row = row.value_or(std::min(at_.row, list().size() - 1));
  if (at_.base) at_.base = list().rowOfFile(was.stepOf(*at_.base).file);
  // Of two runs, the list that is being compared may be another, which may be gone.
  if (was.timelines != list().pair.timelines || list().hasTwoRuns()) summariser_.start(at_.list);
  const bool hasGrown = was.timelines != list().pair.timelines;
  if (hasGrown && list().hasTwoRuns() && !isRowChosen_) at_.row = list().tellingRow();
  if (isRewritten || (hasGrown && at_.isWhole) || list().stepsOf(at_.row, at_.base) != steps_) showAutomatically();
  Q_EMIT changed();
}

void PassSelector::followSummaries() {
  const PassList& now = list();
  const auto differing = std::ranges::find_if(dump_.lists(), &PassList::runsDiffer);
  if (!isListChosen_ && !isRowChosen_ && !isSuspended_ && !now.runsDiffer() && differing != dump_.lists().end()) {
    chooseList(differing - dump_.lists().begin());
    return followSummaries();
  }
  const std::size_t last = now.summaries.size() - 1;
  if (now.hasTwoRuns() && !isRowChosen_ && std::exchange(at_.row, now.tellingRow()) != now.tellingRow())
    return showAutomatically();
  // The step before may have turned out to be damaged, or of another family.
  const bool isNewlyRead = !at_.isWhole && !now.isComplete && last == at_.row && now.summaries[last].error.ok();
  if (isNewlyRead && now.stepsOf(last, at_.base) != steps_) showAutomatically();
}

void PassSelector::followDocument() {
  // The dump's warnings are said until the user starts moving about.
  if (!isRowChosen_ && stepOn(kBefore)) {
    std::vector<std::string> warnings;
    for (const Dump& dump : dump_.dumps()) std::ranges::copy(dump.warnings, std::back_inserter(warnings));
    document_.warn(std::move(warnings));
  }
  const DiffOptions options = document_.loaded().options.withoutPairs();
  if (!dump_.isOpen() || options == summariser_.options()) return;
  for (PassList& each : dump_.editLists()) each = {std::move(each.pair), each.onlyIn};
  isRowChosen_ = true;  // the new summaries must not take the user away from the pass that they are comparing anew
  summariser_.setOptions(options);
  summariser_.start(at_.list);
}

PassPosition PassSelector::wholeOf(std::size_t index) const {
  return {index, dump_.lists()[index].size() - 1, 0, true};
}

void PassSelector::startList(std::size_t index) {
  const PassList& started = dump_.lists()[index];
  at_ = started.hasTwoRuns() ? PassPosition{index, started.tellingRow()} : wholeOf(index);
  isRowChosen_ = false;
  summariser_.setOptions(document_.options().withoutPairs());
  summariser_.start(index);
  show(OnLoad::kResetView);
}

void PassSelector::showChosen(const PassPosition& position, OnLoad onLoad, std::optional<NamedNode> node) {
  at_ = position;
  isRowChosen_ = true;
  show(onLoad, std::move(node));
}

void PassSelector::showAutomatically() {
  if (!isSuspended_) show(stepOn(kBefore) || isRowChosen_ ? OnLoad::kKeepView : OnLoad::kResetView);
}

void PassSelector::show(OnLoad onLoad, std::optional<NamedNode> node) {
  isSuspended_ = false;
  job_.cancel();
  if (!at_.isWhole) return open(onLoad, std::move(node));
  const auto work = [timeline = list().timeline(), cache = dump_.cache()](const std::stop_token& stop) {
    return wholeCompilationOf(timeline, *cache, stop);
  };
  job_.start(tr("Reading"), work, [this, onLoad, node](const absl::StatusOr<Sided<std::size_t>>& ends) {
    if (!ends.ok()) return messages_.fail(ends.status());
    at_.base = (*ends)[kBefore];
    at_.row = (*ends)[kAfter];
    open(onLoad, node);
  });
  document_.cancel();
  Q_EMIT changed();
}

void PassSelector::open(OnLoad onLoad, std::optional<NamedNode> node) {
  steps_ = list().stepsOf(at_.row, at_.base);
  // What two runs cost in the end is told only by the summary.
  if (onLoad == OnLoad::kResetView && list().hasTwoRuns() && !node) onLoad = OnLoad::kShowSummary;
  document_.open(dump_.inputsOf(at_), onLoad, std::move(node));
  Q_EMIT changed();
}

}  // namespace opdiff
