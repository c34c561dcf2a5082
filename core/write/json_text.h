// Pieces of JSON, for reports that are too large to build as a tree first.
#pragma once

#include <string>
#include <string_view>

namespace opdiff {

// A quoted JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string jsonString(std::string_view text);

}  // namespace opdiff
