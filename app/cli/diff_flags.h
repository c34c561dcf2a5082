// The flags that steer a comparison.
#pragma once

#include "app/cli/diff_command.h"

namespace CLI {
class App;
}

namespace opdiff {

// Those that `diff`, `export` and the window share.
void addDiffFlags(CLI::App& app, DiffOptions& options);

// Those of `diff` alone, with its two files.
void addDiffCommandFlags(CLI::App& app, DiffCommand& command);

}  // namespace opdiff
