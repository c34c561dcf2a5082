#include "core/findings/compiler_change.h"

#include <algorithm>
#include <ranges>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/dump/compiler_options.h"
#include "core/dump/runs/runs.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestToldOption = 72;
constexpr std::ptrdiff_t kMostOptionsNamed = 2;

}  // namespace

std::string changedOptionsText(const Sided<CostedProgram>& programs) {
  const auto& [before, after] = programs;
  if (!before.timeline || !after.timeline) return {};
  const Sided<OptionFiles> files{before.timeline->steps.back().options, after.timeline->steps.back().options};
  const std::vector<Change> changes = compareOptions({&files, 1}, {}).value_or(OptionComparison()).changes;
  if (changes.size() == 1 && optionText(changes.front()).size() <= kLongestToldOption)
    return optionText(changes.front());
  std::string names;
  for (const Change& change : changes | std::views::take(kMostOptionsNamed))
    names += (names.empty() ? "" : ", ") + printable(change.key);
  return std::ssize(changes) <= kMostOptionsNamed
             ? names
             : names + " and " + withCommas(std::ssize(changes) - kMostOptionsNamed) + " more";
}

absl::StatusOr<std::string> whereCompilersPart(const Sided<CostedProgram>& programs, const std::stop_token& stop) {
  const auto& [before, after] = programs;
  if (!before.timeline || !after.timeline) return "";
  const auto hasPasses = [](const Timeline& timeline) {
    return std::ranges::any_of(timeline.steps, [](const Step& step) { return !step.pipeline.empty(); });
  };
  if (!hasPasses(*before.timeline) || !hasPasses(*after.timeline)) return "in a pass that was not dumped";
  OPDIFF_ASSIGN_OR_RETURN(const RunPairing pairing,
                          pairRuns({.timelines = {*before.timeline}}, {.timelines = {*after.timeline}}, stop));
  if (pairing.pairs.empty()) return "";
  OPDIFF_ASSIGN_OR_RETURN(const RunsOutcome outcome,
                          compareRuns(pairing.pairs.front(), {.requiresConstants = false}, {}, stop));
  if (!outcome.divergence) return "after the last pass";
  if (outcome.divergence->inInputs) return "as the program was lowered";
  const Step& step = pairing.pairs.front().stepOf(outcome.divergence->row);
  return step.pipeline.empty() ? "after the last pass" : "at the pass " + step.title();
}

}  // namespace opdiff
