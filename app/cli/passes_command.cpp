#include "app/cli/passes_command.h"

#include <algorithm>
#include <filesystem>
#include <future>
#include <set>
#include <system_error>
#include <utility>

#include "app/cli/console.h"
#include "app/cli/diff_command.h"
#include "app/cli/dump_inputs.h"
#include "core/base/status.h"
#include "core/dump/program_costs.h"
#include "core/dump/scan/file_kind.h"
#include "core/dump/step_reader.h"
#include "core/findings/findings.h"
#include "core/write/diff_text.h"
#include "core/write/dump_report.h"

namespace opdiff {
namespace {

// Further pairs that part get one line each.
constexpr int kMostPairsTold = 3;

absl::Status tellRow(std::size_t row, const PassesCommand& command, StepCache& cache, PairReport& report) {
  Sided<std::shared_ptr<const Module>> modules;
  for (const Side side : kSides) {
    OPDIFF_ASSIGN_OR_RETURN(modules[side],
                            cache.read(report.pair.timelines[side].steps[report.pair.rows[row].steps[side]]));
  }
  OPDIFF_ASSIGN_OR_RETURN(const std::shared_ptr<const Diff> diff, diffModules(modules, command.options));
  // The report has told the costs of the whole compilation.
  const CostComparison none;
  std::string text = diffText(*diff, {.verbose = command.verbose, .order = {Ranking::kNodes}, .costs = &none});
  if (report.tellings.empty() || report.tellings.back().diffText != text)
    report.tellings.push_back({row, std::move(text)});
  return absl::OkStatus();
}

// Where the runs part tells the cause, and where they end tells what is run.
absl::Status tellDivergence(const PassesCommand& command, StepCache& cache, PairReport& report) {
  OPDIFF_RETURN_IF_ERROR(tellRow(report.divergence->row, command, cache, report));
  const RowComparison& last = report.rows.back();
  if (last.row == report.divergence->row || !last.stat || !last.stat->isDifferent()) return absl::OkStatus();
  return tellRow(last.row, command, cache, report);
}

// A buffer assignment can differ where no graph does.
bool mayCostOtherwise(const PairReport& report) {
  const auto& [before, after] = report.rows.back().figures;
  return report.divergence || (before.memory && after.memory && before.memory != after.memory);
}

// The programs get no timelines, since the report itself says where the runs part and which options differ.
absl::StatusOr<CostComparison> costsOfPair(const TimelinePair& pair, StepCache& cache) {
  const auto programOn = [&](Side side) -> absl::StatusOr<CostedProgram> {
    const Timeline& timeline = pair.timelines[side];
    const Step& last = timeline.steps[costedStepOf(timeline)];
    OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, cache.read(last));
    const SharedCosts costs = costsOfStep(last, std::move(module));
    CostedProgram program = programOf(timeline, costs).value_or(programOf(costs));
    program.name = pair.timelines[kBefore].name;
    program.timeline.reset();
    return program;
  };
  auto second = std::async(programOn, kAfter);
  Sided<CostedProgram> programs;
  OPDIFF_ASSIGN_OR_RETURN(programs[kBefore], programOn(kBefore));
  OPDIFF_ASSIGN_OR_RETURN(programs[kAfter], second.get());
  OPDIFF_ASSIGN_OR_RETURN(CostComparison comparison, compareCosts(std::move(programs)));
  for (CostedProgram& program : comparison.programs) program.written.reset();
  return comparison;
}

// A step that cannot be read is told by its row.
void addCosts(StepCache& cache, PairReport& report) {
  std::set<std::string> problems;
  for (const RowComparison& row : report.rows) {
    for (const StepFigures& figures : row.figures) problems.insert(figures.problems.begin(), figures.problems.end());
  }
  const bool areFinished = std::ranges::none_of(report.pair.timelines, &Timeline::isUnfinished);
  if (areFinished && mayCostOtherwise(report)) {
    if (absl::StatusOr<CostComparison> costs = costsOfPair(report.pair, cache); costs.ok()) {
      for (const CostedProgram& program : costs->programs)
        problems.insert(program.costs->records().problems.begin(), program.costs->records().problems.end());
      report.costs = *std::move(costs);
    }
  }
  for (const std::string& problem : problems) reportNote("warning: " + problem);
}

absl::StatusOr<RunsReport> compareDumps(const PassesCommand& command) {
  OPDIFF_ASSIGN_OR_RETURN(RunPairing pairing, pairDumps(command.paths, command.module));
  std::size_t rowCount = 0;
  for (const TimelinePair& pair : pairing.pairs) rowCount += pair.rows.size();
  StepCounter counter(rowCount);
  RunsReport runs{.unpaired = std::move(pairing.unpaired),
                  .unread = std::move(pairing.unread),
                  .requiresConstants = command.options.requiresConstants};
  int told = 0;
  for (TimelinePair& pair : pairing.pairs) {
    const auto count = [&](const RowComparison&) { counter.advance(); };
    OPDIFF_ASSIGN_OR_RETURN(RunsOutcome outcome, compareRuns(pair, command.options, count));
    PairReport& report = runs.pairs.emplace_back(PairReport{std::move(outcome), std::move(pair)});
    StepCache cache;
    addCosts(cache, report);
    if (report.divergence && !command.json && (command.all || told++ < kMostPairsTold)) {
      OPDIFF_RETURN_IF_ERROR(tellDivergence(command, cache, report));
    }
  }
  return runs;
}

absl::StatusOr<int> printRuns(const PassesCommand& command) {
  OPDIFF_ASSIGN_OR_RETURN(const RunsReport runs, compareDumps(command));
  OPDIFF_RETURN_IF_ERROR(writeOutput(command.json ? runsJson(runs) : runsText(runs, {command.all, command.verbose})));
  const Verdict verdict = runs.verdict();
  if (verdict == Verdict::kDifferent) {
    for (const PairReport& pair : runs.pairs) {
      for (const RowComparison& row : pair.rows) {
        if (!row.error.ok()) reportError(row.error);
      }
    }
    return kExitDifferent;
  }
  // The text report has said it all.
  if (verdict == Verdict::kInconclusive && !command.json) return kExitTrouble;
  return reportWithheld(runs.withheld(), command.options);
}

// A folder, an archive or a profile is a run even if it holds one graph.
bool areTwoRuns(const std::vector<std::string>& paths) {
  const auto isContainer = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored) || isTakenForProfile(path) ||
           (std::filesystem::is_regular_file(path, ignored) && isArchiveOrPassLog(path));
  };
  return paths.size() == 2 && std::ranges::any_of(paths, isContainer);
}

absl::StatusOr<std::vector<TimelineReport>> summariseAll(std::vector<Timeline> timelines, const DiffOptions& options) {
  std::size_t stepCount = 0;
  for (const Timeline& timeline : timelines) stepCount += timeline.steps.size();
  StepCounter counter(stepCount);
  std::vector<TimelineReport> reports;
  for (Timeline& timeline : timelines) {
    TimelineReport& report = reports.emplace_back(TimelineReport{std::move(timeline)});
    OPDIFF_RETURN_IF_ERROR(summariseSteps(report.timeline, options, 0, [&](StepSummary summary) {
      report.steps.push_back(std::move(summary));
      counter.advance();
    }));
  }
  return reports;
}

}  // namespace

absl::Status printPasses(const Dump& dump, const PassesCommand& command) {
  OPDIFF_ASSIGN_OR_RETURN(std::vector<Timeline> timelines, chooseTimelines(dump, command.module));
  OPDIFF_ASSIGN_OR_RETURN(const auto reports, summariseAll(std::move(timelines), command.options));
  std::vector<absl::Status> errors;
  bool hasReadable = false;
  for (const TimelineReport& report : reports) {
    for (const StepSummary& step : report.steps) {
      if (!step.error.ok()) errors.push_back(step.error);
      for (const std::string& problem : step.figures.problems) errors.push_back(absl::DataLossError(problem));
      hasReadable = hasReadable || step.error.ok();
    }
  }
  if (!hasReadable) return errors.front();
  for (const absl::Status& error : errors) reportError({error.code(), "warning: " + messageOf(error)});
  return writeOutput(command.json ? passesJson(reports) : passesText(reports, {command.all, command.verbose}));
}

absl::StatusOr<int> run(const PassesCommand& command) {
  if (areTwoRuns(command.paths)) return printRuns(command);
  OPDIFF_ASSIGN_OR_RETURN(const Dump dump, openDumpInput({command.paths.begin(), command.paths.end()}));
  OPDIFF_RETURN_IF_ERROR(printPasses(dump, command));
  return kExitOk;
}

}  // namespace opdiff
