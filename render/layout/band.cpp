#include "render/layout/band.h"

namespace opdiff {
namespace {

constexpr std::size_t kHeaderWords = 4;

}  // namespace

std::vector<std::int32_t> encodeBand(const Band& band) {
  std::vector<std::int32_t> words{band.isFirstRowPinned ? 1 : 0, static_cast<std::int32_t>(band.rowStarts.size()),
                                  static_cast<std::int32_t>(band.vertices.size()),
                                  static_cast<std::int32_t>(band.segments.size())};
  words.insert(words.end(), band.rowStarts.begin(), band.rowStarts.end());
  for (const Band::Extent& extent : band.vertices) words.insert(words.end(), {extent.left, extent.right});
  for (const Band::Segment& segment : band.segments)
    words.insert(words.end(), {segment.upper, segment.lower, segment.weight, segment.port});
  return words;
}

std::optional<Band> decodeBand(std::span<const std::int32_t> words) {
  if (words.size() < kHeaderWords || words[1] < 1 || words[2] < 0 || words[3] < 0) return std::nullopt;
  const std::size_t rowStarts = words[1];
  const std::size_t vertices = words[2];
  const std::size_t segments = words[3];
  if (words.size() != kHeaderWords + rowStarts + 2 * vertices + 4 * segments) return std::nullopt;

  const std::int32_t* at = words.data() + kHeaderWords;
  Band band{.rowStarts = {at, at + rowStarts}, .isFirstRowPinned = words[0] != 0};
  for (at += rowStarts; band.vertices.size() < vertices; at += 2) band.vertices.push_back({at[0], at[1]});
  for (; band.segments.size() < segments; at += 4) band.segments.push_back({at[0], at[1], at[2], at[3]});
  return band;
}

}  // namespace opdiff
