// Reading the files that a command names.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

// Reads the files in parallel and prints their warnings. Fails with the first one that cannot be read.
absl::StatusOr<std::vector<std::shared_ptr<const Module>>> readInputs(const std::vector<std::string>& files);

// Compares the two modules that were read from `files`. An error names both.
absl::StatusOr<std::shared_ptr<const Diff>> diffInputs(const std::vector<std::string>& files,
                                                       const std::vector<std::shared_ptr<const Module>>& modules,
                                                       const DiffOptions& options);

}  // namespace opdiff
