// opdiff git-diff -- ARGUMENTS: the text report as git's external diff driver.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/diff/options.h"

namespace opdiff {

// What git gives for the missing side of an added or deleted file.
inline constexpr std::string_view kGitNoFile = "/dev/null";

struct GitDiffCommand {
  // As git gives them: the path, then a file, a hash and a mode for each side, then for a rename the new path and
  // mostly a message. An unmerged path comes alone.
  std::vector<std::string> arguments;
  DiffOptions options;
  bool verbose = false;
};

// Returns the exit status. That is 0 even if the graphs differ or cannot be read, since git stops at any other.
absl::StatusOr<int> run(const GitDiffCommand& command);

}  // namespace opdiff
