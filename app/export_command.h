// opdiff export A [B] -o OUT
#pragma once

#include "app/cli/picture_commands.h"

namespace opdiff {

// Needs a QGuiApplication. Returns the exit status, which is 0 also when the graphs differ.
int run(const ExportCommand& command);

}  // namespace opdiff
