// Chooses the program that the inputs share, and reads it from each.
#include <absl/strings/str_format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/dump/costs/program_input.h"
#include "core/dump/program_costs.h"
#include "core/dump/runs/runs.h"
#include "core/dump/same_program.h"
#include "core/dump/step_walk.h"

namespace opdiff {
namespace {

using ProgramInputs = std::vector<ProgramInput>;
// A timeline of each input.
using ProgramChoice = std::vector<std::size_t>;

struct SharedPrograms {
  // The best first.
  std::vector<ProgramChoice> choices;
  std::vector<std::string> warnings;
  bool leavesOutChief = false;
};

absl::Status runEach(std::size_t count, const std::function<absl::Status(std::size_t, const std::stop_token&)>& work,
                     const std::stop_token& stop) {
  const auto task = [&](std::size_t index, const std::stop_token& ending) -> absl::StatusOr<Delivery> {
    OPDIFF_RETURN_IF_ERROR(work(index, ending));
    return [] { return true; };
  };
  return runInOrder(count, Backlog::kAny, task, stop);
}

// Modules are read only where names leave the partner of the one with this stem open. With `skipsIdle`, a profile's
// programs that did not run pair last, however alike they are.
absl::StatusOr<Sided<std::vector<std::size_t>>> partnersFor(const std::string& stem, bool skipsIdle,
                                                            const ProgramInputs& inputs, const std::stop_token& stop) {
  const bool isShared = std::ranges::all_of(inputs, [&](const ProgramInput& input) {
    return std::ranges::count(input.timelines(), stem, &Timeline::stem) > 0;
  });
  // A profile or a file has only the one stage, which is then set against the other's last.
  const bool haveFirstSteps =
      std::ranges::all_of(inputs, [](const ProgramInput& input) { return input.timelines().front().steps.size() > 1; });
  const auto read = [&](Side side, std::size_t index, const std::stop_token& ending) -> std::shared_ptr<const Module> {
    const Timeline& timeline = inputs[side].timelines()[index];
    if ((isShared && timeline.stem != stem) || (skipsIdle && inputs[side].wasOnlyLoaded(index))) return nullptr;
    return inputs[side]
        .read(index, haveFirstSteps ? tellingStepOf(timeline) : costedStepOf(timeline), ending)
        .value_or(nullptr);
  };
  return findPartners({inputs[kBefore].timelines(), inputs[kAfter].timelines()}, read, stop);
}

absl::StatusOr<SharedPrograms> sharedByTwo(const ProgramInputs& inputs, bool isNamed, const std::stop_token& stop) {
  const Side naming = inputs[kBefore].wanted().empty() ? kAfter : kBefore;
  const ProgramInput& own = inputs[naming];
  const ProgramInput& other = inputs[naming == kBefore ? kAfter : kBefore];
  const Timeline& best = own.timelines()[own.wanted().front()];
  OPDIFF_ASSIGN_OR_RETURN(const auto partners,
                          partnersFor(best.stem, !own.wasOnlyLoaded(own.wanted().front()), inputs, stop));
  SharedPrograms shared;
  const auto add = [&](std::size_t index, std::size_t partner) {
    shared.choices.push_back(naming == kBefore ? ProgramChoice{index, partner} : ProgramChoice{partner, index});
  };
  std::vector<std::string> lone;
  for (const Side side : kSides) {
    const ProgramInput& input = inputs[side];
    if (!input.wanted().empty() && partners[side][input.wanted().front()] == kNoStep)
      lone.push_back(
          absl::StrFormat("%s is only in %s", printable(input.timelines()[input.wanted().front()].name), input.name()));
  }
  for (const std::size_t index : own.wanted()) {
    if (partners[naming][index] != kNoStep) add(index, partners[naming][index]);
  }
  if (lone.size() == 2 && !shared.choices.empty()) {
    // The main program was renamed, and only its helpers were not.
    shared.choices.insert(shared.choices.begin(), {inputs[kBefore].wanted().front(), inputs[kAfter].wanted().front()});
    shared.warnings.push_back(lone.front() + " and " + lone.back() + ", so these two are compared");
  } else if (!lone.empty() && !shared.choices.empty()) {
    shared.warnings.push_back(lone.front() + ", and is left out");
    shared.leavesOutChief = true;
  }
  if (!shared.choices.empty()) return shared;
  if (!isNamed) {
    const Timeline& example = own.timelines().size() > 1 ? best : other.timelines()[other.wanted().front()];
    return absl::NotFoundError(absl::StrFormat("%s and %s share no module; choose one with --module, such as %s",
                                               own.name(), other.name(), printable(example.name)));
  }
  if (other.wanted().empty() && other.timelines().size() > 1) return other.refusal();
  add(own.wanted().front(), other.wanted().empty() ? 0 : other.wanted().front());
  return shared;
}

absl::StatusOr<SharedPrograms> sharedPrograms(const ProgramInputs& inputs, bool isNamed, const std::stop_token& stop) {
  if (std::ranges::all_of(inputs, [](const ProgramInput& input) { return input.wanted().empty(); }))
    return inputs.front().refusal();
  if (inputs.size() == 2) return sharedByTwo(inputs, isNamed, stop);
  SharedPrograms shared;
  for (const std::size_t index : inputs.front().wanted()) shared.choices.push_back({index});
  return shared;
}

// The graphs that TensorFlow ran have lost their shapes, and with them their FLOPs. Null unless the graph that they
// were made from has shapes, and nearly all the nodes that took time.
SharedCosts costsOfShapedGraph(const ProgramInput& input, std::size_t index, const Costs& ran,
                               const std::stop_token& stop) {
  constexpr std::int64_t kLeastPartsPlaced = 20;
  if (ran.total(Metric::kFlops)) return nullptr;
  const Timeline& timeline = input.timelines()[index];
  const absl::StatusOr<std::shared_ptr<const Module>> module = input.read(index, writtenStepOf(timeline), stop);
  if (!module.ok()) return nullptr;
  const SharedCosts costs = costsOfStep(timeline.steps[writtenStepOf(timeline)], *module, stop);
  const std::optional<Figure> time = costs->total(Metric::kTime);
  const bool fits = time && costs->unplaced(Metric::kTime) <= time->amount / kLeastPartsPlaced;
  return fits && costs->total(Metric::kFlops) ? costs : nullptr;
}

// A RunMetadata may have times and no graphs. They then go with the graph beside it.
absl::Status readCosted(const ProgramInput& input, std::size_t index, CostedProgram& program,
                        const std::stop_token& stop) {
  const Timeline& timeline = input.timelines()[index];
  std::size_t step = costedStepOf(timeline);
  absl::StatusOr<std::shared_ptr<const Module>> module = input.read(index, step, stop);
  const bool isStepStats = timeline.steps[step].costFiles.stepStats == timeline.steps[step].stored;
  if (!module.ok() && isStepStats && writtenStepOf(timeline) != kNoStep) {
    step = writtenStepOf(timeline);
    module = input.read(index, step, stop);
  }
  OPDIFF_RETURN_IF_ERROR(module.status());
  program.costs = costsOfStep(timeline.steps[step], *module, stop);
  if (const std::size_t written = writtenStepOf(timeline); isStepStats && written != kNoStep && written != step) {
    const SharedCosts shaped = costsOfShapedGraph(input, index, *program.costs, stop);
    if (shaped) program.costs = shaped;
  }
  // Loose files have no name but their folder's.
  program.name = timeline.stem.empty() ? programNameOf((*module)->graph((*module)->entry())) : timeline.name;
  if (!input.isFile()) program.timeline = timeline;
  return absl::OkStatus();
}

absl::StatusOr<OpenedPrograms> readChoice(const ProgramInputs& inputs, const ProgramChoice& choice,
                                          const std::stop_token& stop) {
  OpenedPrograms opened{.programs = std::vector<CostedProgram>(inputs.size())};
  std::vector<absl::Status> unwritten(inputs.size());
  const auto read = [&](std::size_t task, const std::stop_token& ending) {
    const std::size_t side = task % inputs.size();
    if (task == side) return readCosted(inputs[side], choice[side], opened.programs[side], ending);
    if (const std::size_t step = writtenStepOf(inputs[side].timelines()[choice[side]]); step != kNoStep) {
      const absl::StatusOr<std::shared_ptr<const Module>> written = inputs[side].read(choice[side], step, ending);
      opened.programs[side].written = written.value_or(nullptr);
      unwritten[side] = written.status();
    }
    return absl::OkStatus();
  };
  OPDIFF_RETURN_IF_ERROR(runEach(2 * inputs.size(), read, stop));
  for (std::size_t side = 0; side < inputs.size(); ++side) {
    const ProgramInput& input = inputs[side];
    opened.warnings.insert(opened.warnings.end(), input.warnings().begin(), input.warnings().end());
    if (!unwritten[side].ok()) opened.warnings.push_back(messageOf(unwritten[side]));
    if (const Timeline& timeline = input.timelines()[choice[side]]; timeline.isUnfinished) {
      opened.warnings.push_back(absl::StrFormat("%s: the compilation of %s is unfinished, so its costs are those at %s",
                                                input.name(), printable(timeline.name),
                                                printable(timeline.steps.back().title())));
    }
  }
  return opened;
}

}  // namespace

absl::StatusOr<OpenedPrograms> openPrograms(const std::vector<std::filesystem::path>& paths, std::string_view module,
                                            const std::stop_token& stop) {
  if (paths.empty() || paths.size() > 2) return absl::InvalidArgumentError("costs are of one input or of two");
  if (std::ranges::count(paths, "-") > 1)
    return absl::InvalidArgumentError("standard input can be read only once; give a file for the other side");
  ProgramInputs inputs(paths.size());
  const auto open = [&](std::size_t side, const std::stop_token& ending) -> absl::Status {
    OPDIFF_ASSIGN_OR_RETURN(inputs[side], ProgramInput::open(paths[side], module, ending));
    return absl::OkStatus();
  };
  OPDIFF_RETURN_IF_ERROR(runEach(paths.size(), open, stop));
  OPDIFF_ASSIGN_OR_RETURN(const SharedPrograms shared, sharedPrograms(inputs, !module.empty(), stop));

  OPDIFF_ASSIGN_OR_RETURN(OpenedPrograms opened, readChoice(inputs, shared.choices.front(), stop));
  if (stop.stop_requested()) return absl::CancelledError("cancelled");
  for (const ProgramChoice& other : std::span(shared.choices).subspan(1))
    opened.others.push_back(inputs.front().timelines()[other.front()].name);
  opened.warnings.insert(opened.warnings.end(), shared.warnings.begin(), shared.warnings.end());
  opened.leavesOutChief = shared.leavesOutChief;
  return opened;
}

}  // namespace opdiff
