// Tells people what a file or a folder is when no reader takes it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/read/source.h"

namespace opdiff {

// What the bytes look like and what to do instead, or else which formats were tried.
std::string describeForeign(const Source& source);

// Which folder to give instead, if this one holds a SavedModel's variables or assets.
std::optional<std::string> describeModelPart(const std::filesystem::path& folder);

// PyTorch/XLA's own IR, whose first lines could pass for a computation of HLO.
bool startsAsLazyIr(std::string_view bytes);

}  // namespace opdiff
