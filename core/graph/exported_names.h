// The names under which a file offers a function or a module to its users, as a SavedModel does its methods.
#pragma once

#include <array>
#include <string_view>

namespace opdiff {

// The key of the graph attribute by which a diff compares Graph::exportedNames.
inline constexpr std::string_view kExportedAs = "exported_as";
// The key of the graph attribute that holds the name by which callers outside its module pick a function.
inline constexpr std::string_view kPublicName = "public name";
// The keys of the attributes that say what a file of several modules calls each.
inline constexpr std::array<std::string_view, 3> kModuleNameKeys{"interface.module", "interface.entry", "tags"};

}  // namespace opdiff
