// A model names the file that holds its weights. If it is renamed, and another is then saved under its old name, both
// read the newer one's weights.
#pragma once

#include <optional>
#include <string>

#include "core/graph/module.h"

namespace opdiff {

// Nothing unless two model files name one file for their weights. Printable.
std::optional<std::string> sharedWeightsWarning(const Module& before, const Module& after);

}  // namespace opdiff
