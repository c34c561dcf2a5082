#include "app/cli/dump_pair.h"

#include "app/cli/console.h"
#include "app/cli/dump_inputs.h"
#include "app/cli/inputs.h"
#include "core/base/status.h"
#include "core/diff/diff.h"
#include "core/dump/running_order.h"
#include "core/dump/runs/runs.h"
#include "core/dump/step_reader.h"
#include "core/dump/whole_compilation.h"
#include "core/translate/translate.h"

namespace opdiff {
namespace {

using Modules = std::vector<NamedModule>;

absl::StatusOr<NamedModule> read(const Step& step, const std::string& folder = "") {
  OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, readStep(step));
  return NamedModule{(std::filesystem::path(folder) / step.file).string(), std::move(module), step};
}

Modules pairOf(const NamedModule& before, const NamedModule& after) {
  const Sided<Translation> sides = inCommonTerms({before.module, after.module});
  Modules modules{before, after};
  for (const Side side : kSides) modules[side].module = sides[side].module;
  return modules;
}

absl::StatusOr<Modules> wholeCompilation(const Timeline& timeline) {
  StepCache cache;
  OPDIFF_ASSIGN_OR_RETURN(const Sided<std::size_t> ends, wholeCompilationOf(timeline, cache));
  if (ends[kAfter] + 1 < timeline.steps.size()) {
    // A note is one line, so the excerpt of the file is left out.
    const std::string damage = messageOf(readStep(timeline.steps.back()).status());
    reportNote("warning: " + damage.substr(0, damage.find('\n')));
  }
  Modules modules;
  for (const std::size_t index : ends) {
    const Step& step = timeline.steps[index];
    OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, cache.read(step));
    modules.push_back({step.file, std::move(module), step});
  }
  if (ends[kBefore] == ends[kAfter]) modules.pop_back();
  return modules;
}

absl::StatusOr<Modules> workOfStep(const Timeline& timeline, std::size_t step) {
  OPDIFF_ASSIGN_OR_RETURN(const NamedModule after, read(timeline.steps[step]));
  if (step == 0) return Modules{after};
  OPDIFF_ASSIGN_OR_RETURN(const NamedModule before, read(timeline.steps[step - 1]));
  return areComparable(*before.module, *after.module) ? pairOf(before, after) : Modules{after};
}

// A pass may run many times, and mostly to no effect.
absl::StatusOr<Modules> firstThatDiffers(const std::vector<std::size_t>& candidates, const DiffOptions& options,
                                         const std::function<absl::StatusOr<Modules>(std::size_t)>& modulesAt) {
  for (std::size_t index = 0; candidates.size() > 1 && index < candidates.size(); ++index) {
    OPDIFF_ASSIGN_OR_RETURN(Modules modules, modulesAt(candidates[index]));
    if (modules.size() < 2) continue;
    OPDIFF_ASSIGN_OR_RETURN(const auto diff, diffModules({modules[kBefore].module, modules[kAfter].module}, options));
    if (diff->verdict() == Verdict::kDifferent) return modules;
  }
  return modulesAt(candidates.front());
}

absl::StatusOr<Modules> lyingIn(const Timeline& timeline, absl::StatusOr<Modules> modules) {
  if (!modules.ok()) return modules;
  const auto shared = std::make_shared<const Timeline>(timeline);
  for (NamedModule& each : *modules) each.timeline = shared;
  return modules;
}

absl::StatusOr<Modules> ofOneRun(const ExportCommand& command) {
  const std::string& path = command.picture.files.front();
  OPDIFF_ASSIGN_OR_RETURN(Dump dump, openDumpInput({path}));
  sortByRunningTime(dump.timelines);
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<Timeline> timelines, chooseTimelines(dump, command.module));
  if (command.step.empty()) return lyingIn(timelines.front(), wholeCompilation(timelines.front()));
  for (const Timeline& timeline : timelines) {
    const std::vector<std::size_t> steps = stepsNamed(timeline, command.step);
    if (steps.empty()) continue;
    const auto modulesAt = [&](std::size_t step) { return workOfStep(timeline, step); };
    return lyingIn(timeline, firstThatDiffers(steps, command.picture.diff, modulesAt));
  }
  return noSuchStep(path, command.step);
}

absl::StatusOr<Modules> modulesOfRow(const TimelinePair& pair, std::size_t row, const std::vector<std::string>& paths) {
  Modules modules;
  for (const Side side : kSides) {
    const std::size_t step = pair.rows[row].steps[side];
    if (step == kNoStep) continue;
    OPDIFF_ASSIGN_OR_RETURN(modules.emplace_back(), read(pair.timelines[side].steps[step], paths[side]));
    modules.back().timeline = std::make_shared<const Timeline>(pair.timelines[side]);
  }
  if (modules.size() != 2) return modules;
  modules = pairOf(modules.front(), modules.back());
  const auto filesOf = [&](Side side) { return pair.timelines[side].steps[pair.rows[row].steps[side]].options; };
  const auto both =
      withCompilerOptions({modules.front().module, modules.back().module}, {filesOf(kBefore), filesOf(kAfter)});
  for (const Side side : kSides) modules[side].module = both[side];
  return modules;
}

absl::StatusOr<Modules> ofTwoRuns(const ExportCommand& command, bool isOfWholeModel) {
  const std::vector<std::string>& paths = command.picture.files;
  OPDIFF_ASSIGN_OR_RETURN(RunPairing pairing, pairDumps(paths, command.module));
  sortByRunningTime(pairing.pairs);
  if (pairing.pairs.empty()) return absl::NotFoundError(paths[kBefore] + " and " + paths[kAfter] + " share no module");
  const TimelinePair* withOtherOptions = nullptr;
  for (const TimelinePair& pair : pairing.pairs) {
    std::vector<std::size_t> rows;
    if (command.step.empty()) {
      OPDIFF_ASSIGN_OR_RETURN(const RunsOutcome outcome, compareRuns(pair, command.picture.diff));
      const std::optional<DiffStat>& end = outcome.rows.back().stat;
      const bool showsEnd = isOfWholeModel && end && end->isDifferent();
      if (outcome.divergence) rows.push_back(showsEnd ? pair.rows.size() - 1 : outcome.divergence->row);
      if (rows.empty() && !outcome.options.changes.empty() && withOtherOptions == nullptr) withOtherOptions = &pair;
    } else {
      const std::vector<std::size_t> steps = stepsNamed(pair.timelines[kAfter], command.step);
      for (std::size_t row = 0; row < pair.rows.size(); ++row) {
        if (pair.rows[row].has[kAfter] && std::ranges::count(steps, pair.rows[row].steps[kAfter]) > 0)
          rows.push_back(row);
      }
    }
    if (rows.empty()) continue;
    const auto modulesAt = [&](std::size_t row) { return modulesOfRow(pair, row, paths); };
    return firstThatDiffers(rows, command.picture.diff, modulesAt);
  }
  if (!command.step.empty()) return noSuchStep(paths[kAfter], command.step);
  if (withOtherOptions != nullptr) return modulesOfRow(*withOtherOptions, withOtherOptions->rows.size() - 1, paths);
  reportNote("no module is seen to part from its partner, so the chief one's last step is drawn");
  const TimelinePair& chief = pairing.pairs.front();
  return modulesOfRow(chief, chief.rows.size() - 1, paths);
}

}  // namespace

absl::StatusOr<std::vector<NamedModule>> readDumpPair(const ExportCommand& command, bool isOfWholeModel) {
  OPDIFF_ASSIGN_OR_RETURN(Modules modules,
                          command.picture.files.size() == 1 ? ofOneRun(command) : ofTwoRuns(command, isOfWholeModel));
  reportNote("drawing " + modules.front().name + (modules.size() == 2 ? " → " + modules.back().name : ""));
  for (const NamedModule& each : modules) reportWarnings(each.name, *each.module);
  return modules;
}

}  // namespace opdiff
