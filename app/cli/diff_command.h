// opdiff diff A B
#pragma once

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

}  // namespace opdiff
