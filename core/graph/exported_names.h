// The names under which a file offers a function to its users, as a SavedModel does its methods.
#pragma once

#include <string_view>

namespace opdiff {

// The key of the graph attribute that lists them, each a dotted path: "serve, signatures.serving_default".
inline constexpr std::string_view kExportedAs = "exported_as";
inline constexpr std::string_view kListSeparator = ", ";
inline constexpr std::string_view kEmptyList = "(none)";

}  // namespace opdiff
