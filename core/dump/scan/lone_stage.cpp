#include "core/dump/scan/lone_stage.h"

#include <re2/re2.h>

#include <algorithm>
#include <system_error>

#include "core/base/platform.h"
#include "core/dump/scan/companions.h"
#include "core/dump/scan/cost_files.h"
#include "core/dump/scan/file_kind.h"
#include "core/dump/scan/timelines.h"
#include "core/dump/stored_file.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInputName = "module.mlir";

// The files with either word in their names, and those in such folders. Only names are looked at.
std::vector<ScannedGraph> filesNamedAfter(const fs::path& folder, const std::string& id, const std::string& module) {
  std::vector<ScannedGraph> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool fits = name.find(id) != std::string::npos || name.find(module) != std::string::npos;
    if (!fits || entry.depth() > 0) entry.disable_recursion_pending();
    if (!fits && entry.depth() == 0) continue;
    if (const std::optional<FileFacts> facts = factsOf(entry->path()); facts && facts->isRegular) {
      files.push_back({.file = entry->path().lexically_relative(folder),
                       .size = facts->size,
                       .time = facts->time,
                       .stored = diskFile(entry->path()),
                       .stage = stageOf(name),
                       .isCompanion = isCompanionFile(name)});
    }
  }
  std::ranges::sort(files, isNaturallyBefore, [](const ScannedGraph& graph) -> auto& { return graph.file.native(); });
  return files;
}

// `folder` is the input's own, as in "module_0001.jit_f" or "jit_f_TIME".
std::optional<OptionFiles> optionsOfInput(const fs::path& folder) {
  static const RE2 kTime(R"(_\d{10,}$)");
  std::string module = moduleNameOf(folder.filename());
  RE2::Replace(&module, kTime, "");
  const std::vector<ScannedGraph> scanned = filesNamedAfter(folder.parent_path(), moduleIdOf(folder), module);
  ScannedGraphs files = pointersTo(scanned);
  for (const TimelineDraft& draft : takeXlaTimelines(files)) {
    const auto own = std::ranges::find(draft.timeline.steps, (folder.filename() / kInputName).string(), &Step::file);
    if (own != draft.timeline.steps.end() && !own->options.empty()) return own->options;
  }
  return std::nullopt;
}

}  // namespace

StageCompanions companionsBeside(const fs::path& file) {
  if (std::error_code ignored; file.filename() == kInputName)
    return {.options = optionsOfInput(fs::absolute(file, ignored).lexically_normal().parent_path())};
  const std::string id = moduleIdOf(file);
  const std::optional<DumpStage> stage = stageOf(file.filename().native());
  if (stage ? stage->dumper != DumpStage::Dumper::kXla : !id.starts_with("module_")) return {};
  // Which of JAX's inputs is this module's may follow only from the order of all that have its name.
  const std::string module = stage ? moduleNameOf(stage->series) : "";
  const std::vector<ScannedGraph> scanned =
      filesNamedAfter(file.has_parent_path() ? file.parent_path() : ".", id, module.empty() ? id : module);
  const auto own = std::ranges::find(scanned, file.filename(), &ScannedGraph::file);
  if (own == scanned.end()) return {};
  ScannedGraphs files = pointersTo(scanned);
  Step step;
  Companions(files).complete(*own, step);
  const auto isOfOwnModule = [&](const Step& other) {
    const std::optional<DumpStage> its = stageOf(other.file);
    return its && stage && withoutDumpTime(its->series) == withoutDumpTime(stage->series);
  };
  bool hasOtherSteps = false;
  for (TimelineDraft& draft : takeXlaTimelines(files)) {
    if (std::ranges::none_of(draft.timeline.steps, isOfOwnModule)) continue;
    step.options.merge(draft.timeline.steps.back().options);
    hasOtherSteps = draft.timeline.steps.size() > 1;
  }
  return {step.proto, hasOtherSteps || !step.options.empty() ? std::optional(step.options) : std::nullopt};
}

Step loneStep(const fs::path& file) {
  if (std::error_code ignored; file == "-" || !fs::is_regular_file(file, ignored)) return {};
  Step step = stageOf(file.filename().native()).value_or(DumpStage()).step;
  step.file = file.filename();
  step.costFiles = costFilesBeside(file);
  if (isTakenForProfile(file)) return step;
  step.stored = diskFile(file);
  if (startsWithStepStats(step.file, headOf(file))) step.costFiles.stepStats = step.stored;
  step.proto = companionsBeside(file).proto;
  return step;
}

}  // namespace opdiff
