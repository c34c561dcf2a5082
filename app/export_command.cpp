#include "app/export_command.h"

#include "app/cli/console.h"
#include "app/cli/dump_pair.h"
#include "app/cli/inputs.h"
#include "app/export_summary.h"
#include "app/state/view/picture_request.h"
#include "app/state/view/scene_search.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/dump/dump.h"
#include "core/dump/program_costs.h"
#include "core/graph/module_choice.h"
#include "core/view/costs/weigher.h"
#include "core/view/outline/outline.h"
#include "render/export/export.h"
#include "render/scene/scene_builder.h"

namespace opdiff {
namespace {

// `steps` is empty unless the files are those of dumps.
absl::StatusOr<SidedCosts> costsToTintBy(Metric metric, const std::vector<std::string>& files,
                                         const std::vector<NamedModule>& steps,
                                         const std::vector<std::shared_ptr<const Module>>& modules) {
  SidedCosts costs;
  for (std::size_t side = 0; side < modules.size(); ++side) {
    costs[side] =
        steps.empty() ? costsOfFile(files[side], modules[side]) : costsOfStep(steps[side].step, modules[side]);
    for (const std::string& problem : costs[side]->records().problems) reportNote("warning: " + problem);
  }
  if (const SidedCost total = totalOf(costs, metric); total.figures[kBefore] || total.figures[kAfter]) return costs;
  const std::vector<Metric> given = metricsOf(costs);
  std::string message = "--tint " + std::string(nameOf(metric)) + ": these graphs give ";
  for (const Metric other : given) message += (other == given.front() ? "only " : ", ") + std::string(nameOf(other));
  if (given.empty()) message += "no metric";
  return absl::InvalidArgumentError(message +
                                    (steps.empty() ? "" : "; --step can choose the last step, which is what runs"));
}

struct ExportInputs {
  std::vector<std::string> files;
  std::vector<std::shared_ptr<const Module>> modules;
  // Empty unless the files are those of dumps.
  std::vector<NamedModule> steps;
};

absl::StatusOr<ExportInputs> readExportInputs(const ExportCommand& command) {
  const PictureFlags& flags = command.picture;
  ExportInputs inputs;
  if (std::ranges::all_of(flags.files, [](const std::string& file) { return isDump(file); })) {
    const bool opensAsWindow =
        namesReport(command.output) && flags.view.coverage == Coverage::kAuto && !asksForGraph(flags);
    OPDIFF_ASSIGN_OR_RETURN(inputs.steps, readDumpPair(command, opensAsWindow || isOverview(flags.view.coverage)));
    for (const NamedModule& step : inputs.steps) {
      OPDIFF_ASSIGN_OR_RETURN(inputs.modules.emplace_back(),
                              pickModule(step.name, step.module, flags.modules[inputs.files.size()]));
      inputs.files.push_back(step.name);
    }
  } else if (!command.step.empty() || !command.module.empty()) {
    return absl::InvalidArgumentError("--step and --module are for dumps; of a file, --before-module takes one module");
  } else {
    inputs.files = flags.files;
    OPDIFF_ASSIGN_OR_RETURN(inputs.modules, readInputs(inputs.files, flags.modules));
  }
  return inputs;
}

absl::StatusOr<ViewedModules> compare(const ExportCommand& command, const ExportInputs& inputs) {
  const PictureFlags& flags = command.picture;
  const auto& [files, modules, steps] = inputs;
  SidedCosts costs;
  if (flags.view.tint) {
    OPDIFF_ASSIGN_OR_RETURN(costs, costsToTintBy(*flags.view.tint, files, steps, modules));
  }
  if (modules.size() == 1) return ViewedModules{{modules[0]}, captionNames({files[0], ""}), nullptr, costs};
  ViewedModules viewed{{modules[0], modules[1]}, captionNames({files[0], files[1]}), nullptr, costs};
  // A report says that nothing was compared, where a picture without colours would pass for two equal graphs.
  if (namesReport(command.output) && modules[0]->family().name != modules[1]->family().name) {
    reportNote("warning: the files are of different families, so they are shown side by side and not compared");
    return viewed;
  }
  DiffOptions options = flags.diff;
  options.expectsClaim = true;
  OPDIFF_ASSIGN_OR_RETURN(viewed.diff, diffInputs(files, modules, options));
  return viewed;
}

// The identity check looks at little, and a picture without colours must not pass for proof.
void noteHiddenChanges(const ViewedModules& viewed) {
  const absl::StatusOr<std::shared_ptr<const Diff>> full = diffModules(viewed.modules, {});
  if (!full.ok()) return;
  std::int64_t hidden = std::ssize((*full)->graphChanges());
  for (const Side side : kSides) {
    for (NodeId id = 0; id < viewed.module(side).nodes().size(); ++id) {
      const NodeStatus status = (*full)->status(side, id);
      const bool counts = status != NodeStatus::kSame && (side == kAfter || status == NodeStatus::kRemoved);
      hidden += counts && viewed.status({side, id}) == NodeStatus::kSame ? 1 : 0;
    }
  }
  if (hidden > 0) reportNote("the identity check misses " + counted(hidden, "change") + "; opdiff diff lists them all");
}

void noteSprawl(const Scene& scene, const ViewOptions& view) {
  constexpr double kWidestHandyPane = 4000;
  const Diff* diff = scene.view.viewed.diff.get();
  if (scene.width <= kWidestHandyPane || view.coverage != Coverage::kAuto || view.focus || diff == nullptr) return;
  if (diff->verdict() == Verdict::kDifferent && scene.view.folds.empty()) {
    reportNote("the picture is very wide; --view changes folds what is the same");
  }
}

}  // namespace

absl::Status run(const ExportCommand& command) {
  const PictureFlags& flags = command.picture;
  if (flags.view.coverage == Coverage::kSummary && !flags.focus.empty())
    return absl::InvalidArgumentError("--view summary is of the whole model; leave out either it or --focus");
  OPDIFF_RETURN_IF_ERROR(checkExportPath(command.output, {flags.files.begin(), flags.files.end()}));
  OPDIFF_ASSIGN_OR_RETURN(const ExportInputs inputs, readExportInputs(command));
  OPDIFF_ASSIGN_OR_RETURN(ViewedModules viewed, compare(command, inputs));
  OPDIFF_ASSIGN_OR_RETURN(const ViewState state, viewStateFor(flags, viewed));
  std::shared_ptr<const ModelSummary> summary;
  // The report of a focus tells nothing of the rest.
  if (state.view.coverage == Coverage::kSummary || (namesReport(command.output) && !state.view.focus)) {
    viewed.outline = std::make_shared<const Outline>(viewed);
    summary = summaryToExport(viewed, inputs.files, inputs.steps);
  }
  if (viewed.diff && flags.diff.identity) noteHiddenChanges(viewed);
  OPDIFF_ASSIGN_OR_RETURN(const Scene scene, buildScene(buildView(viewed, state.view), flags.arrangement));
  for (const std::string& note : scene.notes) reportNote("warning: " + note);
  if (!namesReport(command.output)) noteSprawl(scene, state.view);
  DrawOptions drawing{themeFor(flags.palette), state.showsPorts};
  if (state.selection.node) drawing.selected = boxesOfNode(scene.view, *state.selection.node);
  return exportScene(scene,
                     {.drawing = drawing,
                      .scale = command.scale,
                      .view = state.view,
                      .selectedNode = state.selection.node,
                      .title = printable(command.title),
                      .summary = summary},
                     command.output);
}

}  // namespace opdiff
