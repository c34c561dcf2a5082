#include "core/diff/alignment.h"

#include <algorithm>
#include <numeric>

#include "core/graph/module.h"

namespace opdiff {
namespace {

using Bounds = Sided<std::uint32_t>;

// Pairs the k-th occurrence of each value with its k-th occurrence on the other side. Sorted by the index before.
std::vector<Bounds> equalElements(const Sided<std::vector<Hash>>& sequences, Bounds begin, Bounds end) {
  Sided<std::vector<std::pair<Hash, std::uint32_t>>> sorted;
  for (const Side side : kSides) {
    for (std::uint32_t i = begin[side]; i < end[side]; ++i) sorted[side].emplace_back(sequences[side][i], i);
    std::ranges::sort(sorted[side]);
  }
  std::vector<Bounds> equal;
  auto after = sorted[kAfter].begin();
  for (const auto& [value, index] : sorted[kBefore]) {
    while (after != sorted[kAfter].end() && after->first < value) ++after;
    if (after != sorted[kAfter].end() && after->first == value) equal.push_back({index, (after++)->second});
  }
  std::ranges::sort(equal);
  return equal;
}

void addGap(Bounds begin, Bounds end, std::vector<Mismatch>& mismatches) {
  while (begin != end) {
    Mismatch& mismatch = mismatches.emplace_back();
    for (const Side side : kSides) mismatch[side] = begin[side] < end[side] ? begin[side]++ : kNone;
  }
}

Bounds sizesOf(const Sided<std::vector<Hash>>& sequences) {
  return {static_cast<std::uint32_t>(sequences[kBefore].size()), static_cast<std::uint32_t>(sequences[kAfter].size())};
}

std::vector<Mismatch> positionalMismatches(const Sided<std::vector<Hash>>& sequences) {
  const Bounds sizes = sizesOf(sequences);
  const std::uint32_t common = std::min(sizes[kBefore], sizes[kAfter]);
  std::vector<Mismatch> mismatches;
  for (std::uint32_t i = 0; i < common; ++i) {
    if (sequences[kBefore][i] != sequences[kAfter][i]) mismatches.push_back({i, i});
  }
  addGap({common, common}, sizes, mismatches);
  return mismatches;
}

}  // namespace

std::vector<std::uint32_t> longestIncreasing(std::span<const std::uint32_t> values) {
  std::vector<std::uint32_t> tails;  // of the best subsequence of each length
  std::vector<std::uint32_t> previous(values.size());
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    const bool extends = tails.empty() || values[tails.back()] < values[i];
    const auto place =
        extends ? tails.end() : std::ranges::lower_bound(tails, values[i], {}, [&](auto at) { return values[at]; });
    previous[i] = place == tails.begin() ? kNone : *(place - 1);
    if (extends) {
      tails.push_back(i);
    } else {
      *place = i;
    }
  }
  for (std::size_t length = tails.size(); length > 1; --length) tails[length - 2] = previous[tails[length - 1]];
  return tails;
}

std::vector<Mismatch> alignedMismatches(const Sided<std::vector<Hash>>& sequences) {
  std::vector<Mismatch> positional = positionalMismatches(sequences);
  if (positional.size() <= 1) return positional;

  const auto& [before, after] = sequences;
  const std::uint32_t prefix = std::min(positional.front()[kBefore], positional.front()[kAfter]);
  Bounds begin{prefix, prefix};
  Bounds end = sizesOf(sequences);
  while (end[kBefore] > prefix && end[kAfter] > prefix && before[end[kBefore] - 1] == after[end[kAfter] - 1]) {
    end = {end[kBefore] - 1, end[kAfter] - 1};
  }

  const std::vector<Bounds> equal = equalElements(sequences, begin, end);
  std::vector<std::uint32_t> places;
  places.reserve(equal.size());
  for (const Bounds& element : equal) places.push_back(element[kAfter]);
  std::vector<Mismatch> aligned;
  for (const std::uint32_t kept : longestIncreasing(places)) {
    addGap(begin, equal[kept], aligned);
    begin = {equal[kept][kBefore] + 1, equal[kept][kAfter] + 1};
  }
  addGap(begin, end, aligned);
  return aligned.size() < positional.size() ? aligned : positional;
}

std::vector<Mismatch> unorderedMismatches(const Sided<std::vector<Hash>>& sequences) {
  Sided<std::vector<std::uint32_t>> left;
  for (const Side side : kSides) {
    left[side].resize(sequences[side].size());
    std::iota(left[side].begin(), left[side].end(), 0);
  }
  for (const Bounds& element : equalElements(sequences, {0, 0}, sizesOf(sequences))) {
    for (const Side side : kSides) left[side][element[side]] = kNone;
  }
  for (const Side side : kSides) std::erase(left[side], kNone);
  std::vector<Mismatch> mismatches(std::max(left[kBefore].size(), left[kAfter].size()), {kNone, kNone});
  for (const Side side : kSides) {
    for (std::size_t i = 0; i < left[side].size(); ++i) mismatches[i][side] = left[side][i];
  }
  return mismatches;
}

}  // namespace opdiff
