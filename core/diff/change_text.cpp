#include "core/diff/change_text.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/utf8.h"

namespace opdiff {

std::string transitionText(Sided<std::string_view> values, std::size_t limit) {
  const auto [before, after] = values;
  const auto common = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  const bool fits = std::max(before.size(), after.size()) <= limit;
  std::size_t start = fits || common < limit * 2 / 3 ? 0 : common - limit / 3;
  if (const std::size_t space = before.find(' ', start); start > 0 && space < common) start = space + 1;
  while (start > 0 && continuesCharacter(before[start])) --start;
  const auto excerpt = [&](std::string_view value) {
    return value.empty() ? "none" : (start > 0 ? "…" : "") + shortened(value.substr(start), limit);
  };
  return excerpt(before) + " → " + excerpt(after);
}

}  // namespace opdiff
