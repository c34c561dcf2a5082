#include "core/diff/sizes.h"

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {

Sided<SizeSum> sizesOf(const Totals& totals) {
  Sided<SizeSum> sums;
  for (const Side side : kSides) sums[side] = {totals.bytes.values[side], totals.unsized.values[side] > 0};
  return sums;
}

Sided<SizeSum> sizesOf(const Diff& diff, const Rewrite& rewrite) {
  Sided<SizeSum> sums;
  for (const Side side : kSides) {
    const auto lacksSize = [&](const NodePair& pair) {
      return pair[side] != kNone && isUnsized(diff.module(side), pair[side]);
    };
    sums[side] = {rewrite.bytes[side], std::ranges::any_of(rewrite.patches, [&](const std::vector<NodePair>& patch) {
                    return std::ranges::any_of(patch, lacksSize);
                  })};
  }
  return sums;
}

std::string sizeText(const SizeSum& sum) {
  if (!sum.isPartial) return byteSize(sum.knownBytes);
  return sum.knownBytes > 0 ? "at least " + byteSize(sum.knownBytes) : "unknown";
}

std::optional<std::int64_t> growthOf(const Sided<SizeSum>& sums) {
  if (std::ranges::any_of(sums, &SizeSum::isPartial)) return std::nullopt;
  return sums[kAfter].knownBytes - sums[kBefore].knownBytes;
}

}  // namespace opdiff
