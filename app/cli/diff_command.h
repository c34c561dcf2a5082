// opdiff diff A B
#pragma once

#include <absl/status/status.h>

#include <string>

#include "core/diff/options.h"

namespace opdiff {

struct DiffCommand {
  std::string before;
  std::string after;
  // The one module or graph to take from each file; empty for all that it holds.
  Sided<std::string> modules;
  DiffOptions options;
  bool json = false;
  bool markdown = false;
  bool all = false;
  bool quiet = false;
  bool verbose = false;
  bool rankByBytes = false;
  bool requiresConstants = false;
};

// Whether standard output is a terminal that takes colours.
bool wantsColor();

// Returns the exit status.
int run(const DiffCommand& command);

// For a comparison that found no difference: a gate that passes must not keep quiet about what it could not see.
// Warns, or fails if they `areRequired`.
absl::Status noteUncomparedConstants(std::int64_t count, bool areRequired);

}  // namespace opdiff
