// Sums of bytes that say when they are incomplete, since many files give only some shapes, or none.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/diff/diff.h"
#include "core/diff/totals.h"

namespace opdiff {

struct SizeSum {
  std::int64_t knownBytes = 0;
  // It leaves out buffers of unknown size.
  bool isPartial = false;
};

Sided<SizeSum> sizesOf(const Totals& totals);
Sided<SizeSum> sizesOf(const Diff& diff, const Rewrite& rewrite);

// "4 KiB", "at least 4 KiB" or "unknown".
std::string sizeText(const SizeSum& sum);

// Absent unless both sums are whole.
std::optional<std::int64_t> growthOf(const Sided<SizeSum>& sums);

}  // namespace opdiff
