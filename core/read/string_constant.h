// One text for a string, or a tensor of them, as constant.h has for numbers.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/read/constant.h"

namespace opdiff {

// In double quotes, with escapes. A long string is its beginning, its size and its hash.
std::string stringText(std::string_view bytes);

// The same forms as constantText gives numbers, and the same rule that the last value repeats.
ConstantText stringsText(std::vector<std::string_view> strings, std::size_t count);

// Their size and hash, for bytes that have no better text.
ConstantText opaqueText(std::string_view bytes);

}  // namespace opdiff
