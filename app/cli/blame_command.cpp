#include "app/cli/blame_command.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "app/cli/console.h"
#include "app/cli/dump_inputs.h"
#include "core/base/status.h"
#include "core/diff/origin_query.h"
#include "core/dump/blame/name_search.h"
#include "core/dump/blame/node_history.h"
#include "core/dump/step_reader.h"
#include "core/write/blame_report.h"

namespace opdiff {
namespace {

absl::Status notFound(const std::vector<Timeline>& timelines, const BlameCommand& command) {
  if (isSourceLine(command.node)) {
    return absl::NotFoundError(
        absl::StrFormat("%s: no op comes from %s; give a line that makes an op, or one of its callers, as the dump's "
                        "metadata spells the file",
                        command.dump, command.node));
  }
  std::vector<std::string> names;
  OPDIFF_RETURN_IF_ERROR(searchNames(timelines, command.node, [&](const NameHit& hit) {
    if (std::ranges::count(names, hit.name) == 0) names.push_back(hit.name);
  }));
  return absl::NotFoundError(absl::StrFormat("%s: no step has a node called '%s'%s", command.dump, command.node,
                                             names.empty() ? "" : "; there are " + firstFew(names)));
}

void warnOfSkipped(const Timeline& timeline, const std::vector<std::size_t>& steps) {
  for (const std::size_t step : steps)
    reportNote("warning: " + timeline.steps[step].file + " is damaged; what it did is put down to the next step");
}

absl::StatusOr<std::string> blameNode(const Timeline& timeline, NodePlace place, const BlameCommand& command) {
  std::optional<StepCounter> counter(timeline.steps.size());
  const Progress progress = [&](std::size_t /*done*/, std::size_t /*total*/) { counter->advance(); };
  OPDIFF_ASSIGN_OR_RETURN(const NodeHistory history,
                          historyOf(timeline, place.step, place.node, command.options, progress));
  counter.reset();
  warnOfSkipped(timeline, history.skippedSteps);
  return command.json ? blameJson(timeline, history) : blameText(timeline, history, {.verbose = command.verbose});
}

absl::StatusOr<std::string> blameOrigin(const Timeline& timeline, std::size_t lastStep, const BlameCommand& command) {
  std::optional<StepCounter> counter(lastStep + 1);
  const Progress progress = [&](std::size_t /*done*/, std::size_t /*total*/) { counter->advance(); };
  OPDIFF_ASSIGN_OR_RETURN(const Lineage lineage,
                          lineageOf(timeline, command.node, lastStep, command.options, progress));
  counter.reset();
  warnOfSkipped(timeline, lineage.skippedSteps);
  return command.json ? blameJson(timeline, lineage)
                      : blameText(timeline, command.node, lineage, {.verbose = command.verbose});
}

// A pass's name or a step's number may fit several modules, so the largest that has the node or the origin is taken.
absl::StatusOr<std::string> blameAtStep(const std::vector<Timeline>& timelines, const BlameCommand& command) {
  absl::Status failure = noSuchStep(command.dump, command.step);
  for (bool isFirst = true; const Timeline& timeline : timelines) {
    const std::vector<std::size_t> steps = stepsNamed(timeline, command.step);
    if (steps.empty()) continue;
    const Step& step = timeline.steps[steps.front()];
    OPDIFF_ASSIGN_OR_RETURN(const std::shared_ptr<const Module> module, readStep(step));
    if (const std::optional<NodeId> node = findNamedNode(*module, command.node))
      return blameNode(timeline, {steps.front(), *node}, command);
    OPDIFF_ASSIGN_OR_RETURN(const bool hasOrigin, mentionsOrigin(timeline, command.node));
    if (hasOrigin) return blameOrigin(timeline, steps.front(), command);
    if (!std::exchange(isFirst, false)) continue;
    failure = isSourceLine(command.node)
                  ? notFound(timelines, command)
                  : absl::NotFoundError(absl::StrFormat(
                        "%s: no node is called '%s'; without --step every step is searched", step.file, command.node));
  }
  return failure;
}

// The largest module that has the name, or else the origin.
absl::StatusOr<std::string> blame(const std::vector<Timeline>& timelines, const BlameCommand& command) {
  if (!command.step.empty()) return blameAtStep(timelines, command);
  for (const Timeline& timeline : isSourceLine(command.node) ? std::span<const Timeline>() : timelines) {
    OPDIFF_ASSIGN_OR_RETURN(std::optional<NodePlace> place, findLastPlace(timeline, command.node));
    // As the CPU compiler names a kernel's code.
    if (!place && (command.node.ends_with("_kernel") || command.node.ends_with("_kernel_module"))) {
      OPDIFF_ASSIGN_OR_RETURN(place, findLastPlace(timeline, command.node.substr(0, command.node.rfind("_kernel"))));
    }
    if (place) return blameNode(timeline, *place, command);
  }
  for (const Timeline& timeline : timelines) {
    OPDIFF_ASSIGN_OR_RETURN(const bool hasOrigin, mentionsOrigin(timeline, command.node));
    if (hasOrigin) return blameOrigin(timeline, timeline.steps.size() - 1, command);
  }
  return notFound(timelines, command);
}

}  // namespace

absl::StatusOr<int> run(const BlameCommand& command) {
  OPDIFF_ASSIGN_OR_RETURN(const Dump dump, openDumpInput({command.dump}));
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<Timeline> timelines, chooseTimelines(dump, command.module));
  OPDIFF_ASSIGN_OR_RETURN(const std::string report, blame(timelines, command));
  OPDIFF_RETURN_IF_ERROR(writeOutput(report));
  return kExitOk;
}

}  // namespace opdiff
