// What two programs take from outside their graphs. No file holds it, so no verdict covers it, and reports say so.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

struct ExternalName {
  External kind = External::kCapture;
  std::string_view name;

  auto operator<=>(const ExternalName&) const = default;
};

// "capture", "callback"
std::string_view nameOf(External kind);

// Of both sides, sorted and each once.
std::vector<ExternalName> externalsOf(const Diff& diff);

// "2 captures (bias, kernel), 1 callback (PyFunc)". Printable, and empty if there are none.
std::string externalsText(const Diff& diff);

}  // namespace opdiff
