// Stores bytes as their difference from others, as `zstd --patch-from` does.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace opdiff {

// With an empty base it only compresses.
std::string deltaOf(std::string_view bytes, std::string_view base);

// Nothing if the delta is damaged or was made from another base, which its checksum tells.
std::optional<std::string> applyDelta(std::string_view delta, std::string_view base);

}  // namespace opdiff
