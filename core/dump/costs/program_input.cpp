#include "core/dump/costs/program_input.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "core/base/status.h"
#include "core/dump/program_costs.h"
#include "core/dump/running_order.h"
#include "core/dump/same_program.h"
#include "core/dump/scan/file_kind.h"
#include "core/dump/scan/lone_stage.h"
#include "core/dump/step_walk.h"
#include "core/dump/stored_profile.h"
#include "core/graph/extract.h"
#include "core/graph/module_choice.h"
#include "core/read/file_bytes.h"
#include "core/read/hlo/interface.h"
#include "core/read/main_file.h"
#include "core/read/read_file.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

// What can be read only once is kept.
absl::StatusOr<Step> stepOfPipe(const fs::path& path, const std::stop_token& stop) {
  OPDIFF_ASSIGN_OR_RETURN(std::string loaded, loadFile(path, stop));
  const auto bytes = std::make_shared<const std::string>(std::move(loaded));
  const std::string name = displayName(path);
  Step step{.file = name};
  step.stored = std::make_shared<StoredFile>(StoredFile{name, [bytes](const std::stop_token&) { return *bytes; }});
  const std::string head = bytes->substr(0, kHeadBytes);
  if (startsWithStepStats(name, head)) step.costFiles.stepStats = step.stored;
  if (kindOf(name, head) == FileKind::kProfile)
    step.costFiles = {.profiles = {std::make_shared<StoredProfile>(name, StoredProfile::Hosts{step.stored})},
                      .program = 0};
  return step;
}

// With what they call, the largest first.
std::vector<GraphId> modulesBySize(const Module& file) {
  std::vector<GraphId> modules;
  std::vector<std::size_t> sizes(file.graphs().size());
  std::vector<bool> isCounted(file.graphs().size());
  for (GraphId top = 0; top < file.graphs().size(); ++top) {
    if (file.graph(top).kind != GraphKind::kTopLevel || file.graph(top).embedded) continue;
    modules.push_back(top);
    for (std::vector<GraphId> work{top}; !work.empty();) {
      const GraphId graph = work.back();
      work.pop_back();
      if (graph == kNone || isCounted[graph]) continue;
      isCounted[graph] = true;
      sizes[top] += file.graph(graph).nodes.size();
      for (const NodeId node : file.graph(graph).nodes) {
        for (const Callee& callee : file.callees(node)) work.push_back(callee.graph);
      }
    }
  }
  std::ranges::stable_sort(modules, std::greater(), [&](GraphId top) { return sizes[top]; });
  return modules;
}

}  // namespace

absl::StatusOr<ProgramInput> ProgramInput::open(const fs::path& path, std::string_view module,
                                                const std::stop_token& stop) {
  ProgramInput input;
  input.name_ = displayName(path);
  if (isDump(path) || opensAsProfile(path)) {
    OPDIFF_ASSIGN_OR_RETURN(input.dump_, openDump({path}, stop));
    if (input.dump_.timelines.empty()) return emptyDumpError(input.dump_);
  } else {
    OPDIFF_RETURN_IF_ERROR(input.openFile(path, module, stop));
  }
  input.dump_.paths = {input.name_};
  OPDIFF_RETURN_IF_ERROR(input.choose(module, stop));
  return input;
}

absl::StatusOr<std::shared_ptr<const Module>> ProgramInput::read(std::size_t timeline, std::size_t step,
                                                                 const std::stop_token& stop) const {
  if (!file_) return readForCosts(timelines()[timeline].steps[step], stop);
  return graphs_.empty() ? file_ : std::make_shared<const Module>(extractModule(*file_, graphs_[timeline]));
}

bool ProgramInput::wasOnlyLoaded(std::size_t timeline) const {
  const CostFiles& files = timelines()[timeline].steps.back().costFiles;
  if (!files.program) return false;
  const absl::StatusOr<const StoredProfile::Contents*> contents = files.profiles.front()->read();
  return contents.ok() && (*contents)->profile->programs[*files.program].timing.runs == 0;
}

absl::Status ProgramInput::openFile(const fs::path& path, std::string_view module, const std::stop_token& stop) {
  Step step = loneStep(mainFileIn(path).value_or(path));
  if (step.stored || !step.costFiles.profiles.empty()) {
    OPDIFF_ASSIGN_OR_RETURN(file_, readFile(path, stop));
  } else {
    OPDIFF_ASSIGN_OR_RETURN(step, stepOfPipe(path, stop));
    if (step.costFiles.program) {
      OPDIFF_ASSIGN_OR_RETURN(dump_.timelines, timelinesOfProfile(step.costFiles.profiles.front(), stop));
      return absl::OkStatus();
    }
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, step.stored->load(stop));
    OPDIFF_ASSIGN_OR_RETURN(file_, readBytes(name_, std::move(bytes), stop));
  }
  listModules(step, module);
  return absl::OkStatus();
}

void ProgramInput::listModules(const Step& step, std::string_view module) {
  for (const std::string& warning : file_->warnings()) dump_.warnings.push_back(name_ + ": " + warning);
  // The partitions of one step ran together.
  if (step.costFiles.stepStats != step.stored) graphs_ = modulesBySize(*file_);
  if (graphs_.size() == 1) graphs_.clear();
  if (!module.empty()) {
    const absl::StatusOr<std::shared_ptr<const Module>> picked = pickModule(name_, file_, module);
    refusal_ = picked.status();
    if (picked.ok()) {
      file_ = *picked;
      graphs_.clear();
    }
  }
  for (const GraphId graph : graphs_.empty() ? std::vector{file_->entry()} : graphs_) {
    const std::string id = file_->graph(graph).name.str();
    const std::string stem = programNameOf(file_->graph(graph));
    dump_.timelines.push_back({id, stem, stem, {step}});
  }
}

absl::Status ProgramInput::choose(std::string_view module, const std::stop_token& stop) {
  if (!refusal_.ok()) return absl::OkStatus();
  wanted_ = module.empty() || isFile() ? stepRange(0, timelines().size()) : findTimelines(dump_, module);
  if (wanted_.empty()) refusal_ = noSuchModuleError(dump_, module);
  const StoredProfile* stored = latestProfileOf(timelines());
  if (stored == nullptr) return absl::OkStatus();
  // If it is damaged, the chosen program's costs say so.
  const absl::StatusOr<const StoredProfile::Contents*> contents = stored->read(stop);
  if (!contents.ok()) return absl::IsCancelled(contents.status()) ? contents.status() : absl::OkStatus();

  const bool isProfileAlone = timelines().front().steps.back().costFiles.program.has_value();
  bool isLongest = true;
  for (const ProfiledProgram& program : (*contents)->profile->programs) {
    if (program.timing.runs == 0) continue;
    if (isProfileAlone && program.hloProto.empty()) {
      if (module.empty() && isLongest) dump_.warnings.push_back(missingGraphMessage(*stored, program));
      if (wanted_.empty() && (module == hlo::shownModuleName(program.name) || module == program.name))
        refusal_ = absl::NotFoundError(missingGraphMessage(*stored, program));
    }
    isLongest = false;
  }
  for (const std::string& warning : (*contents)->profile->warnings)
    dump_.warnings.push_back(stored->name() + ": " + warning);
  const auto readCosted = [&](std::size_t index) {
    return read(index, costedStepOf(timelines()[index]), stop).value_or(nullptr);
  };
  wanted_ = byRunningTime(timelines(), std::move(wanted_), readCosted, stop);
  return absl::OkStatus();
}

}  // namespace opdiff
