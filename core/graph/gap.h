// What an input withholds, though it decides the result: an elided constant, a missing weights file, the lost part of
// a log. A comparison that meets one and finds no difference is inconclusive.
//
//   const GapId elided = builder.gap({"constant", "HLO text prints a large one as {...}; dump with ..."});
//   builder.addAttribute(node, {.key = key, .value = value, .facet = Facet::kConstant, .gap = elided});
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace opdiff {

struct Gap {
  // One of what is withheld, as a noun that takes an s: "constant", "weight".
  std::string what;
  // Why it is, and how a user of this kind of file gets it. Starts in lower case and has no full stop.
  std::string advice;

  bool operator==(const Gap&) const = default;
};

// A list of gaps names this many, and gives all further ones this advice.
inline constexpr std::size_t kMostCauses = 20;
inline constexpr const char* kFurtherCauses = "there are more causes than can be listed";

// Whether a file gives a value. Any other number is that of a Gap in its module.
enum class GapId : std::uint16_t {
  kGiven,
  // The encoding has no place for it, and it follows from the rest or cannot alter a result. It is only counted.
  kOmitted,
  kFirstWithheld,
};

}  // namespace opdiff
