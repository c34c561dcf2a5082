// Undoes what editors, shells and Python do to the characters of a text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace opdiff {

// Judged by the first few thousand bytes.
bool isText(std::string_view bytes);

bool hasUtf16Mark(std::string_view bytes);
// Without a mark.
bool startsAsUtf16(std::string_view bytes);

// Makes text UTF-8 without a byte order mark, with lines that end in \n or \r\n. It loses a terminal's colours
// and a web page's no-break spaces. Binary files are left alone, and so is UTF-16 that is invalid or has no mark.
void normaliseEncoding(std::string& bytes);

// The value of a text that is one Python string or bytes literal, as repr() prints it. Nothing for any other text.
std::optional<std::string> unquotePython(std::string_view text);

}  // namespace opdiff
