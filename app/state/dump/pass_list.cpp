#include "app/state/dump/pass_list.h"

#include <algorithm>

namespace opdiff {
namespace {

auto sizesOf(const std::optional<Difference>& difference) {
  const Summary summary = difference ? difference->summary : Summary();
  return std::tuple(difference && difference->isDifferent(), summary.changed, summary.removed, summary.added);
}

}  // namespace

bool PassList::isQuiet(std::size_t row) const {
  if (row == 0 || row >= figures.size() || !figures[row].error.empty()) return false;
  const std::optional<Difference>& own = figures[row].difference;
  if (!hasTwoRuns()) return own && !own->isDifferent();
  return (!divergence || divergence->row != row) && row + 1 < size() &&
         sizesOf(own) == sizesOf(figures[row - 1].difference);
}

std::size_t PassList::rowOf(Side run, std::size_t step) const {
  return std::ranges::find(pair.rows, step, [run](const AlignedStep& row) { return row.steps[run]; }) -
         pair.rows.begin();
}

std::size_t PassList::rowOfFile(const std::string& file) const {
  for (std::size_t row = 0; row < size(); ++row) {
    if (pair.stepOf(row).file == file) return row;
  }
  return kNoStep;
}

Sided<std::size_t> PassList::stepsOf(std::size_t row, std::optional<std::size_t> base) const {
  if (hasTwoRuns()) {
    const Sided<std::size_t>& steps = pair.rows[row].steps;
    return steps[kBefore] == kNoStep ? Sided<std::size_t>{steps[kAfter], kNoStep} : steps;
  }
  if (base && *base != row) return {std::min(*base, row), std::max(*base, row)};
  const bool isKnown = row < figures.size();
  if (row == 0 || base || (isKnown && !figures[row].difference)) return {row, kNoStep};
  return {isKnown ? figures[row].previous : row - 1, row};
}

Side PassList::runOf(std::size_t row, Side side) const {
  return hasTwoRuns() && pair.rows[row].steps[kBefore] != kNoStep ? side : kAfter;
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

void keepFigures(const PassList& old, PassList& now) {
  if (old.pair.timelines == now.pair.timelines) {
    now = old;
  } else if (!old.hasTwoRuns() && !now.hasTwoRuns()) {
    const std::vector<Step>& steps = now.timeline().steps;
    const auto unchanged = std::ranges::mismatch(steps, old.timeline().steps).in1 - steps.begin();
    now.figures.assign(old.figures.begin(), old.figures.begin() + std::min(unchanged, std::ssize(old.figures)));
  }
}

}  // namespace opdiff
