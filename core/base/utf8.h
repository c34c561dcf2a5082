// Where characters start in UTF-8 text.
#pragma once

#include <algorithm>
#include <string_view>

namespace opdiff {

inline bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

inline std::size_t characterCount(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continuesCharacter));
}

}  // namespace opdiff
