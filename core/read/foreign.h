// Tells people what a file is when no reader takes it.
#pragma once

#include <string>
#include <string_view>

namespace opdiff {

// What the bytes look like and what to do instead, or else which formats were tried.
std::string describeForeign(std::string_view bytes);

}  // namespace opdiff
