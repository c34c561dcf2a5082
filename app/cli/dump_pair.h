// Which two graphs of a dump `export` draws.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "app/cli/picture_commands.h"
#include "core/dump/timeline.h"
#include "core/graph/module.h"

namespace opdiff {

struct NamedModule {
  std::string name;
  std::shared_ptr<const Module> module;
  Step step;
  // The one that the step lies in. The steps of one run share it.
  std::shared_ptr<const Timeline> timeline;
};

// Of one dump: what the command's step did or, without one, the whole compilation. A step with nothing before it to be
// compared with comes alone. Of two dumps: that step of each or, without one, the step where they part,
// or with `isOfWholeModel` the last, which is what runs.
// Says on standard error which files it took.
absl::StatusOr<std::vector<NamedModule>> readDumpPair(const ExportCommand& command, bool isOfWholeModel);

}  // namespace opdiff
