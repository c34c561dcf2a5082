// Cuts any of the text formats into words, numbers, strings and single signs, without their comments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/mutation/mutation.h"

namespace opdiff::test {

std::vector<std::string_view> lex(std::string_view text);

// From the start of one view to the end of a later one in the same text.
inline std::string_view spanning(std::string_view first, std::string_view last) { return {first.begin(), last.end()}; }

// `part` is a view into `text`.
std::string spliced(std::string_view text, std::string_view part, std::string_view replacement);

// Other values for a word, a number or a string. None for a sign.
std::vector<std::string> variantsOf(std::string_view token, Random& random);

}  // namespace opdiff::test
