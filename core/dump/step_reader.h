// Reads the steps of a timeline, wherever they are kept.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "core/dump/timeline.h"
#include "core/graph/module.h"

namespace opdiff {

// What the step's file holds, unpacked as for reading. The lines of Origin::line count in these bytes.
absl::StatusOr<std::string> stepBytes(const Step& step, const std::stop_token& stop = {});

// Nothing for a step inside an archive or a log.
std::optional<std::filesystem::path> stepPath(const Step& step);

// Every read of one step gives the same NodeIds.
absl::StatusOr<std::shared_ptr<const Module>> readStep(const Step& step, const std::stop_token& stop = {});

// Keeps the few modules last asked for, so that moving to a neighbouring step reads one file. Threads may share it, and
// it serves any number of dumps and listings.
class StepCache {
 public:
  absl::StatusOr<std::shared_ptr<const Module>> read(const Step& step, const std::stop_token& stop = {});

 private:
  std::mutex mutex_;
  // The most recently used last.
  std::vector<std::pair<std::shared_ptr<const Content>, std::shared_ptr<const Module>>> kept_;
};

}  // namespace opdiff
