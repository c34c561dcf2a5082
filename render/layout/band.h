// A band: a few consecutive rows of a layered graph, small enough for dot. It holds sizes and indices, never text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/hash.h"

namespace opdiff {

// The least room between two neighbours in a row, in points.
inline constexpr int kColumnGap = 18;

struct Band {
  // How far a vertex reaches on each side of the point that its edges aim at.
  struct Extent {
    std::int32_t left = 0;
    std::int32_t right = 0;
  };
  // Joins two vertices in consecutive rows. Heavier ones are kept straighter.
  struct Segment {
    std::int32_t upper = 0;
    std::int32_t lower = 0;
    std::int32_t weight = 1;
    // From 1: the segments of one upper vertex should lead from left to right in this order. 0 for any order.
    std::int32_t port = 0;
  };

  // Row r holds the vertices from rowStarts[r] up to rowStarts[r + 1].
  std::vector<std::int32_t> rowStarts{0};
  std::vector<Extent> vertices;
  // Ordered by their upper vertices.
  std::vector<Segment> segments;
  // The first row belongs to the band above, which has settled its order.
  bool isFirstRowPinned = false;

  std::size_t rowCount() const { return rowStarts.size() - 1; }
};

// Each vertex's x.
using BandPlacement = std::vector<double>;

// A band as the worker reads it, and as the cache knows it.
std::vector<std::int32_t> encodeBand(const Band& band);
inline Hash hashOfBand(std::span<const std::int32_t> words) {
  return hashBytes({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}
// Absent if the words are not a band.
std::optional<Band> decodeBand(std::span<const std::int32_t> words);

}  // namespace opdiff
