// Where opdiff's own programs are.
#pragma once

#include <filesystem>
#include <string_view>

namespace opdiff {

// The path of the program called `name` in the running program's folder, with symbolic links resolved.
std::filesystem::path siblingProgram(std::string_view name);

}  // namespace opdiff
