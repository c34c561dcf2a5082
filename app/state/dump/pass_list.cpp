#include "app/state/dump/pass_list.h"

#include <algorithm>

#include "core/dump/program_costs.h"
#include "core/write/dump_report.h"

namespace opdiff {
namespace {

auto sizesOf(const std::optional<DiffStat>& stat) {
  const Summary summary = stat ? stat->summary : Summary();
  return std::tuple(stat && stat->isDifferent(), summary.changed, summary.removed, summary.added);
}

}  // namespace

bool PassList::isUnchanged(std::size_t row) const {
  if (row == 0 || row >= summaries.size() || !summaries[row].error.ok()) return false;
  const std::optional<DiffStat>& own = summaries[row].stat;
  if (!hasTwoRuns()) return own && !own->isDifferent();
  return (!outcome.divergence || outcome.divergence->row != row) && row + 1 < size() &&
         sizesOf(own) == sizesOf(summaries[row - 1].stat);
}

std::optional<std::size_t> PassList::neighbour(std::size_t row, int step, bool includesUnchanged) const {
  for (row += step; row < size(); row += step) {
    const bool isDamaged = row < summaries.size() && !summaries[row].error.ok();
    if (!isDamaged && (includesUnchanged || !isUnchanged(row))) return row;
  }
  return std::nullopt;
}

std::size_t PassList::tellingRow() const {
  const auto lastRowOf = [&](Side run) { return rowOf({run, costedStepOf(pair.timelines[run])}); };
  const std::size_t last = std::max(lastRowOf(kBefore), lastRowOf(kAfter));
  if (!outcome.divergence) return last;
  return summaries[last].stat && summaries[last].stat->isDifferent() ? last : outcome.divergence->row;
}

std::string PassList::partingText() const {
  if (!outcome.divergence) return {};
  if (outcome.divergence->inInputs) return "The inputs already differ";
  return "The runs part " + partingPlace(pair, *outcome.divergence);
}

std::optional<RunStep> PassList::find(const Step& step) const {
  for (const Side run : kSides) {
    const std::vector<Step>& steps = pair.timelines[run].steps;
    const std::size_t index = std::ranges::find(steps, step) - steps.begin();
    if (index < steps.size()) return RunStep{run, index};
  }
  return std::nullopt;
}

std::size_t PassList::rowOf(RunStep step) const {
  const auto stepIn = [&](const AlignedStep& row) { return row.steps[step.run]; };
  return std::ranges::find(pair.rows, step.step, stepIn) - pair.rows.begin();
}

NodeInRow PassList::locate(RunStep step, NodeId node, std::string name) const {
  const std::size_t row = rowOf(step);
  const bool isAlone = stepsOf(row, {})[kAfter] == kNoStep;
  return {row, {{isAlone ? kBefore : step.run, node}, std::move(name)}};
}

std::optional<std::size_t> PassList::rowOfFile(const std::string& file) const {
  for (std::size_t row = 0; row < size(); ++row) {
    if (pair.stepOf(row).file == file) return row;
  }
  return std::nullopt;
}

Sided<std::size_t> PassList::stepsOf(std::size_t row, std::optional<std::size_t> base) const {
  if (hasTwoRuns()) {
    const Sided<std::size_t>& steps = pair.rows[row].steps;
    return steps[kBefore] == kNoStep ? Sided<std::size_t>{steps[kAfter], kNoStep} : steps;
  }
  if (base && *base != row) return {std::min(*base, row), std::max(*base, row)};
  const bool isKnown = row < summaries.size();
  if (row == 0 || base || (isKnown && !summaries[row].stat)) return {row, kNoStep};
  return {isKnown ? summaries[row].previous : row - 1, row};
}

Side PassList::runOf(std::size_t row, Side side) const {
  return hasTwoRuns() && pair.rows[row].steps[kBefore] != kNoStep ? side : kAfter;
}

PassLocation locationOf(const std::vector<PassList>& lists, const PassPosition& position) {
  const PassList& list = lists[position.list];
  return {list.id(), list.pair.stepOf(position.row).file, position.base ? list.pair.stepOf(*position.base).file : "",
          position.isWhole};
}

std::optional<PassPosition> positionOf(const std::vector<PassList>& lists, const PassLocation& location) {
  const std::size_t list = std::ranges::find(lists, location.list, &PassList::id) - lists.begin();
  const std::optional<std::size_t> row = list < lists.size() ? lists[list].rowOfFile(location.file) : std::nullopt;
  return row ? std::optional(PassPosition{list, *row, lists[list].rowOfFile(location.baseFile), location.isWhole})
             : std::nullopt;
}

PassList listOneRun(Timeline timeline, std::optional<Side> onlyIn) {
  PassList list{.onlyIn = onlyIn};
  for (std::size_t step = 0; step < timeline.steps.size(); ++step) {
    list.pair.rows.push_back({{kNoStep, step}, {false, true}});
  }
  list.pair.timelines[kAfter] = std::move(timeline);
  return list;
}

std::vector<PassList> listTwoRuns(RunPairing pairing) {
  std::vector<PassList> lists;
  lists.reserve(pairing.pairs.size());
  for (TimelinePair& pair : pairing.pairs) lists.push_back({std::move(pair)});
  for (const Side side : kSides) {
    for (Timeline& timeline : pairing.unpaired[side]) lists.push_back(listOneRun(std::move(timeline), side));
  }
  return lists;
}

PassList swapped(PassList list) {
  if (list.onlyIn) return {std::move(list.pair), otherSide(*list.onlyIn)};
  std::swap(list.pair.timelines[kBefore], list.pair.timelines[kAfter]);
  for (AlignedStep& row : list.pair.rows)
    row = {{row.steps[kAfter], row.steps[kBefore]}, {row.has[kAfter], row.has[kBefore]}};
  return {std::move(list.pair)};
}

void keepSummaries(const PassList& old, PassList& now) {
  if (old.pair.timelines == now.pair.timelines) {
    now = old;
  } else if (!old.hasTwoRuns() && !now.hasTwoRuns()) {
    const std::vector<Step>& steps = now.timeline().steps;
    const auto unchanged = std::ranges::mismatch(steps, old.timeline().steps).in1 - steps.begin();
    now.summaries.assign(old.summaries.begin(), old.summaries.begin() + std::min(unchanged, std::ssize(old.summaries)));
  }
}

}  // namespace opdiff
