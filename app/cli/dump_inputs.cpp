#include "app/cli/dump_inputs.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cstdio>

#include "app/cli/console.h"
#include "core/base/platform.h"
#include "core/base/status.h"

namespace opdiff {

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
  std::vector<std::string> names;
  names.reserve(dump.timelines.size());
  for (const Timeline& timeline : dump.timelines) names.push_back(timeline.name);
  return absl::NotFoundError(absl::StrFormat("%s: no module is called '%s'; there are %s", dump.paths.front().string(),
                                             module, firstFew(names)));
}

std::string firstFew(const std::vector<std::string>& names) {
  constexpr std::ptrdiff_t kMost = 8;
  return absl::StrJoin(names.begin(), names.begin() + std::min(kMost, std::ssize(names)), ", ") +
         (std::ssize(names) > kMost ? ", …" : "");
}

StepCounter::StepCounter(std::size_t total) : total_(total), isShown_(isTerminal(stderr)) {}

StepCounter::~StepCounter() {
  if (isShown_ && done_ > 0) std::fprintf(stderr, "\r%40s\r", "");
}

void StepCounter::advance() {
  if (isShown_) std::fprintf(stderr, "\ropdiff: step %zu of %zu", ++done_, total_);
}

}  // namespace opdiff
