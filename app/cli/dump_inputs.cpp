#include "app/cli/dump_inputs.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdio>
#include <future>

#include "app/cli/console.h"
#include "core/base/platform.h"
#include "core/base/status.h"
#include "core/dump/step_reader.h"

namespace opdiff {
namespace {

// By its file, as the reports or a shell's completion spell it, or by its number.
bool isStepNamed(const Step& step, const std::string& name) {
  const auto withoutZeros = [](const std::string& number) {
    return number.substr(std::min(number.find_first_not_of('0'), number.size() - 1));
  };
  if (step.file == name || (!step.number.empty() && withoutZeros(step.number) == withoutZeros(name))) return true;
  std::error_code ignored;
  const std::optional<std::filesystem::path> path = stepPath(step);
  return path && std::filesystem::equivalent(*path, name, ignored);
}

absl::Status keepModule(const Sided<Dump>& dumps, const std::string& module, RunPairing& pairing) {
  Sided<absl::flat_hash_set<std::string>> chosen;
  for (const Side side : kSides) {
    for (const std::size_t index : findTimelines(dumps[side], module))
      chosen[side].insert(dumps[side].timelines[index].id);
  }
  if (chosen[kBefore].empty() && chosen[kAfter].empty()) return chooseTimelines(dumps[kBefore], module).status();
  const auto isLeftOut = [&](Side side, const Timeline& timeline) { return !chosen[side].contains(timeline.id); };
  // A report calls a pair by its name before.
  const Side naming = chosen[kBefore].empty() ? kAfter : kBefore;
  std::erase_if(pairing.pairs, [&](const TimelinePair& pair) { return isLeftOut(naming, pair.timelines[naming]); });
  for (const Side side : kSides) {
    std::erase_if(pairing.unpaired[side], [&](const Timeline& timeline) { return isLeftOut(side, timeline); });
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Dump> openDumpInput(const std::vector<std::filesystem::path>& paths) {
  OPDIFF_ASSIGN_OR_RETURN(Dump dump, openDump(paths));
  if (dump.timelines.empty()) return emptyDumpError(dump);
  for (const std::string& warning : dump.warnings) reportNote("warning: " + warning);
  return dump;
}

absl::StatusOr<std::vector<Timeline>> chooseTimelines(const Dump& dump, std::string_view module) {
  if (module.empty()) return dump.timelines;
  std::vector<Timeline> chosen;
  for (const std::size_t index : findTimelines(dump, module)) chosen.push_back(dump.timelines[index]);
  if (!chosen.empty()) return chosen;
  return noSuchModuleError(dump, module);
}

absl::StatusOr<RunPairing> pairDumps(const std::vector<std::string>& paths, const std::string& module) {
  auto second = std::async(std::launch::async, [&] { return openDumpInput({paths[kAfter]}); });
  Sided<Dump> dumps;
  OPDIFF_ASSIGN_OR_RETURN(dumps[kBefore], openDumpInput({paths[kBefore]}));
  OPDIFF_ASSIGN_OR_RETURN(dumps[kAfter], second.get());
  OPDIFF_ASSIGN_OR_RETURN(RunPairing pairing, pairRuns(dumps[kBefore], dumps[kAfter]));
  if (!module.empty()) OPDIFF_RETURN_IF_ERROR(keepModule(dumps, module, pairing));
  return pairing;
}

std::vector<std::size_t> stepsNamed(const Timeline& timeline, const std::string& name) {
  std::vector<std::size_t> ofPass;
  for (std::size_t step = 0; step < timeline.steps.size(); ++step) {
    if (isStepNamed(timeline.steps[step], name)) return {step};
    if (timeline.steps[step].pass == name || timeline.steps[step].within == name) ofPass.push_back(step);
  }
  return ofPass;
}

absl::Status noSuchStep(const std::string& dump, const std::string& name) {
  return absl::NotFoundError(
      absl::StrFormat("%s: no step is called '%s'; opdiff passes --all --verbose lists them", dump, name));
}

StepCounter::StepCounter(std::size_t total) : total_(total), isShown_(isTerminal(stderr)) {}

StepCounter::~StepCounter() {
  if (isShown_ && done_ > 0) std::fprintf(stderr, "\r%40s\r", "");
}

void StepCounter::advance() {
  if (isShown_) std::fprintf(stderr, "\ropdiff: step %zu of %zu", ++done_, total_);
}

}  // namespace opdiff
