// An old and a new value in a few characters.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/diff/diff.h"

namespace opdiff {

// "1 → 2", with "none" for an empty value. A value of over `limit` characters is cut to where the two first differ.
std::string transitionText(Sided<std::string_view> values, std::size_t limit);

inline std::string transitionText(const Change& change, std::size_t limit) {
  return transitionText(Sided<std::string_view>{change.values[kBefore], change.values[kAfter]}, limit);
}

}  // namespace opdiff
