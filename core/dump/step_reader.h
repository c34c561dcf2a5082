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

#include "core/base/hash.h"
#include "core/dump/timeline.h"
#include "core/graph/module.h"

namespace opdiff {

// What the step's file holds, unpacked as for reading. The lines of Origin::line count in these bytes.
absl::StatusOr<std::string> stepBytes(const Step& step, const std::stop_token& stop = {});

// Nothing for a step inside an archive or a log.
std::optional<std::filesystem::path> stepPath(const Step& step);

// A step's bytes and, if they elide values, those of its proto.
class LoadedStep {
 public:
  static absl::StatusOr<LoadedStep> of(const Step& step, const std::stop_token& stop = {});

  // Steps with one hash read as the same module.
  Hash hash() const;
  absl::StatusOr<std::shared_ptr<const Module>> read(const std::stop_token& stop = {}) &&;

 private:
  std::string name_;
  std::string bytes_;
  // Set if weights may lie beside it. It is then read from there, and its bytes do not tell it from another.
  std::optional<std::filesystem::path> modelPath_;
  std::optional<absl::StatusOr<std::string>> proto_;
};

// Every read of one step gives the same NodeIds.
absl::StatusOr<std::shared_ptr<const Module>> readStep(const Step& step, const std::stop_token& stop = {});

// As readFile. If it is the text of a stage in XLA's dump, the values that it elides are taken from the proto beside
// it.
absl::StatusOr<std::shared_ptr<const Module>> readFileWithProto(const std::filesystem::path& path,
                                                                const std::stop_token& stop = {});

// Keeps the few modules last asked for, so that moving to a neighbouring step reads one file. Threads may share it, and
// it serves any number of dumps and scans.
class StepCache {
 public:
  absl::StatusOr<std::shared_ptr<const Module>> read(const Step& step, const std::stop_token& stop = {});

 private:
  std::mutex mutex_;
  // The most recently used last.
  std::vector<std::pair<Step, std::shared_ptr<const Module>>> kept_;
};

}  // namespace opdiff
