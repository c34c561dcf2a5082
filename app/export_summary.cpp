#include "app/export_summary.h"

#include "app/cli/console.h"
#include "core/base/status.h"
#include "core/dump/program_costs.h"
#include "core/findings/findings.h"

namespace opdiff {
namespace {

// What runs is the last step, whichever is drawn.
absl::StatusOr<SharedCosts> costsOfRun(const NamedModule& drawn) {
  const Step& last = drawn.timeline->steps[costedStepOf(*drawn.timeline)];
  if (last.file == drawn.step.file) return costsOfStep(last, drawn.module);
  OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, readForCosts(last));
  return costsOfStep(last, std::move(module));
}

absl::StatusOr<std::vector<CostedProgram>> programsOfSteps(const std::vector<NamedModule>& steps) {
  std::vector<CostedProgram> programs;
  const bool isOneRun = steps.front().timeline == steps.back().timeline;
  for (const NamedModule& step : std::span(steps).last(isOneRun ? 1 : 2)) {
    OPDIFF_ASSIGN_OR_RETURN(const SharedCosts costs, costsOfRun(step));
    // Without a first step that can be read, the edits are looked for in the last.
    programs.push_back(isOneRun ? programOf(costs) : programOf(*step.timeline, costs).value_or(programOf(costs)));
  }
  return programs;
}

std::vector<CostedProgram> programsOfFiles(const ViewedModules& viewed, const std::vector<std::string>& files) {
  std::vector<CostedProgram> programs;
  for (const Side side : std::span(kSides).first(files.size()))
    programs.push_back(
        programOf(viewed.costs[side] ? viewed.costs[side] : costsOfFile(files[side], viewed.modules[side])));
  return programs;
}

}  // namespace

std::shared_ptr<const ModelSummary> summaryToExport(const ViewedModules& viewed, const std::vector<std::string>& files,
                                                    const std::vector<NamedModule>& steps) {
  const absl::StatusOr<std::vector<CostedProgram>> programs =
      steps.empty() ? programsOfFiles(viewed, files) : programsOfSteps(steps);
  if (!programs.ok()) {
    reportNote("warning: no costs: " + messageOf(programs.status()));
    return std::make_shared<const ModelSummary>(summarize(viewed));
  }
  SummaryCosts known;
  bool areViewed = true;
  for (const Side side : std::span(kSides).first(programs->size())) {
    known.costs[side] = (*programs)[side].costs;
    areViewed = areViewed && known.costs[side]->sharedModule() == viewed.modules[side];
    // Those of a tint have been told.
    if (viewed.costs[side]) continue;
    for (const std::string& problem : known.costs[side]->records().problems) reportNote("warning: " + problem);
  }
  if (programs->size() == 1 || !viewed.diff) return std::make_shared<const ModelSummary>(summarize(viewed, known));
  const absl::StatusOr<CostComparison> comparison =
      compareCosts({programs->front(), programs->back()}, areViewed ? viewed.diff.get() : nullptr);
  if (comparison.ok()) {
    known.comparison = &*comparison;
  } else {
    reportNote("warning: the costs were not compared: " + messageOf(comparison.status()));
  }
  return std::make_shared<const ModelSummary>(summarize(viewed, known));
}

}  // namespace opdiff
