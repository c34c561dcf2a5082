// What can be said of two programs whose graphs differ: whether they compute the same, and how they differ even so.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/diff/options.h"

namespace opdiff {

// Either of the first two is proved from the graphs. The last does not say that the programs differ.
enum class Computes : std::uint8_t { kSame, kSameUpToRounding, kUnknown };

// A way to differ that leaves the results as they are.
enum class Form : std::uint8_t {
  kGrouping,  // but for their rounding
  kCalls,
  kDeadNodes,
  kDuplicates,
  kIdentities,
  kReshapes,
  kLayouts,  // of intermediate values, until a module is scheduled
  kHoisting,
  kPassing,  // tuples, and the slots of loops and branches
  kControlEdges,
  kSchedule,
};
using Forms = std::set<Form>;

// As the JSON report spells them: "same-up-to-rounding", "dead-nodes".
std::string_view nameOf(Computes computes);
std::string_view nameOf(Form form);

// "both compute the same". Not for kUnknown.
std::string claimText(Computes computes);
// "they differ only in call boundaries and dead nodes"
std::string formsText(const Forms& forms);
// What to ignore, for a comparison to find no difference.
std::vector<Aspect> aspectsToIgnore(Computes computes, const Forms& forms);

}  // namespace opdiff
