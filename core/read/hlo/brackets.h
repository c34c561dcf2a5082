// Finds where a closing bracket is missing. A Scanner only counts brackets, so it notices much further on.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace opdiff::hlo {

// The offset of the first bracket that is still open when the next instruction starts, or that meets a closing bracket
// of another kind.
std::optional<std::size_t> findUnclosedBracket(std::string_view text);

}  // namespace opdiff::hlo
