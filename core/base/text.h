// Small helpers for text that people read.
#pragma once

#include <absl/strings/string_view.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace opdiff {

// Debian's absl::string_view is not the standard one. Interfaces use the standard type and convert here.
inline absl::string_view toAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view toStd(absl::string_view text) { return {text.data(), text.size()}; }

// Valid UTF-8 on one line: control characters and stray bytes become escapes such as \n and \x1b.
// A user's text passes through this before it reaches a terminal or a picture.
std::string printable(std::string_view text);

// At most `limit` characters, the last being "…" if anything was cut. Never cuts inside a character.
std::string shortened(std::string_view text, std::size_t limit);

// "12,345"
std::string withCommas(std::int64_t number);

// "1 node", "1,200 nodes". The plural adds an s unless it is given.
std::string counted(std::int64_t count, std::string_view singular, std::string_view plural = {});

// "512 B", "6.1 MiB"
std::string byteSize(std::int64_t bytes);

}  // namespace opdiff
