#include "app/cli/inputs.h"

#include <algorithm>
#include <future>

#include "app/cli/console.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/dump/compiler_options.h"
#include "core/dump/dump.h"
#include "core/dump/scan/lone_stage.h"
#include "core/dump/step_reader.h"
#include "core/graph/module_choice.h"
#include "core/read/file_bytes.h"
#include "core/read/foreign.h"
#include "core/read/shared_weights.h"
#include "core/translate/translate.h"

namespace opdiff {
namespace {

absl::StatusOr<std::shared_ptr<const Module>> readGraph(const std::string& file) {
  if (std::error_code ignored; std::filesystem::is_directory(file, ignored) && isDump(file)) {
    if (const auto advice = describeModelPart(file)) return absl::InvalidArgumentError(*advice);
    return absl::InvalidArgumentError(printable(file) +
                                      ": this is a folder; name a graph file in it, or use opdiff passes");
  }
  return readFileWithProto(file);
}

}  // namespace

void reportWarnings(const std::string& file, const Module& module) {
  const std::string prefix = "warning: " + displayName(file) + ": ";
  for (const std::string& warning : module.warnings()) reportNote(prefix + warning);
}

void reportProblems(const Costs& costs) {
  for (const std::string& problem : costs.records().problems) reportNote("warning: " + problem);
}

absl::StatusOr<std::vector<std::shared_ptr<const Module>>> readInputs(const std::vector<std::string>& files,
                                                                      const Sided<std::string>& picks) {
  if (files.size() < 2 && !picks[kAfter].empty()) {
    return absl::InvalidArgumentError("--after-module needs a second file; give the first one again");
  }
  if (std::ranges::count(files, "-") > 1) {
    return absl::InvalidArgumentError("standard input can be read only once; give a file for the other side");
  }
  std::vector<std::future<absl::StatusOr<std::shared_ptr<const Module>>>> reads;
  for (const std::string& file : files) {
    const std::launch policy = reads.empty() ? std::launch::deferred : std::launch::async;
    reads.push_back(std::async(policy, [&file] { return readGraph(file); }));
  }
  std::vector<std::shared_ptr<const Module>> modules;
  for (auto& read : reads) {
    OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, read.get());
    const std::size_t side = modules.size();
    reportWarnings(files[side], *module);
    OPDIFF_ASSIGN_OR_RETURN(module, pickModule(files[side], std::move(module), picks[side]));
    modules.push_back(std::move(module));
  }
  if (modules.size() != 2) return modules;
  if (const auto warning = sharedWeightsWarning(*modules[kBefore], *modules[kAfter]))
    reportNote("warning: " + *warning);
  const auto [before, after] =
      withCompilerOptions(modulesOf(inCommonTerms({modules[kBefore], modules[kAfter]})),
                          {companionsBeside(files[kBefore]).options, companionsBeside(files[kAfter]).options});
  return std::vector{before, after};
}

absl::StatusOr<std::shared_ptr<const Diff>> diffInputs(const std::vector<std::string>& files,
                                                       const std::vector<std::shared_ptr<const Module>>& modules,
                                                       const DiffOptions& options) {
  absl::StatusOr<std::shared_ptr<const Diff>> diff = diffModules({modules[kBefore], modules[kAfter]}, options);
  if (diff.ok()) return diff;
  return absl::Status(diff.status().code(), files[kBefore] + " and " + files[kAfter] + ": " + messageOf(diff.status()));
}

}  // namespace opdiff
