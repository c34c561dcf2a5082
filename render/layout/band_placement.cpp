#include "render/layout/band_placement.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/grouped.h"

namespace opdiff {
namespace {

constexpr int kMostSweeps = 40;

double distanceBetween(const Band& band, std::int32_t left, std::int32_t right) {
  return band.vertices[left].right + kColumnGap + band.vertices[right].left;
}

// A column is a run of vertices joined by vertical segments. It moves as one, and is known by its top vertex.
struct Columns {
  struct Tie {
    std::int32_t other = 0;
    double amount = 0;
  };

  Columns(const Band& band, const Placement& x) : of(x.size()) {
    std::iota(of.begin(), of.end(), 0);
    std::vector<Band::Segment> downwards = band.segments;
    std::ranges::sort(downwards, {}, &Band::Segment::upper);
    for (const Band::Segment& segment : downwards) {
      if (std::abs(x[segment.upper] - x[segment.lower]) <= 1) of[segment.lower] = of[segment.upper];
    }
    std::vector<Grouped<Tie>::Keyed> ties;
    for (const Band::Segment& segment : band.segments) {
      if (of[segment.upper] == of[segment.lower]) continue;
      ties.emplace_back(of[segment.upper], Tie{of[segment.lower], 1.0 * segment.weight});
      ties.emplace_back(of[segment.lower], Tie{of[segment.upper], 1.0 * segment.weight});
    }
    pulls = Grouped<Tie>(x.size(), ties);
    findNeighbours(band, x);
  }

  void findNeighbours(const Band& band, const Placement& x) {
    std::vector<Grouped<Tie>::Keyed> lefts;
    std::vector<Grouped<Tie>::Keyed> rights;
    std::vector<std::int32_t> row;
    for (std::size_t r = 0; r < band.rowCount(); ++r) {
      row.resize(band.rowStarts[r + 1] - band.rowStarts[r]);
      std::iota(row.begin(), row.end(), band.rowStarts[r]);
      std::ranges::sort(row, {}, [&](std::int32_t vertex) { return x[vertex]; });
      for (std::size_t i = 1; i < row.size(); ++i) {
        const double distance = distanceBetween(band, row[i - 1], row[i]);
        lefts.emplace_back(of[row[i]], Tie{of[row[i - 1]], distance});
        rights.emplace_back(of[row[i - 1]], Tie{of[row[i]], distance});
      }
    }
    toTheLeft = Grouped<Tie>(x.size(), lefts);
    toTheRight = Grouped<Tie>(x.size(), rights);
  }

  // Where the column's segments pull it, as far as its neighbours let it go.
  double bestPlace(std::int32_t column, const Placement& x) const {
    double sum = 0;
    double weight = 0;
    for (const Tie& pull : pulls[column]) {
      sum += x[pull.other] * pull.amount;
      weight += pull.amount;
    }
    double place = weight > 0 ? std::round(sum / weight) : x[column];
    for (const Tie& limit : toTheRight[column]) place = std::min(place, x[limit.other] - limit.amount);
    for (const Tie& limit : toTheLeft[column]) place = std::max(place, x[limit.other] + limit.amount);
    return place;
  }

  std::vector<std::int32_t> of;
  Grouped<Tie> pulls;
  Grouped<Tie> toTheLeft;
  Grouped<Tie> toTheRight;
};

}  // namespace

void spreadOut(std::span<double> wanted, std::span<const double> gaps) {
  // With the gaps taken out, this is isotonic regression: pool neighbours that are out of order at their mean.
  struct Pool {
    double sum;
    std::size_t size;
    double mean() const { return sum / static_cast<double>(size); }
  };
  std::vector<Pool> pools;
  double offset = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    offset += gaps[i];
    Pool pool{wanted[i] - offset, 1};
    for (; !pools.empty() && pools.back().mean() > pool.mean(); pools.pop_back()) {
      pool = {pool.sum + pools.back().sum, pool.size + pools.back().size};
    }
    pools.push_back(pool);
  }
  offset = 0;
  std::size_t at = 0;
  for (const Pool& pool : pools) {
    for (const std::size_t end = at + pool.size; at < end; ++at) wanted[at] = pool.mean() + (offset += gaps[at]);
  }
}

Placement placeSimply(const Band& band) {
  std::vector<Grouped<std::int32_t>::Keyed> keyed;
  keyed.reserve(band.segments.size());
  for (const Band::Segment& segment : band.segments) keyed.emplace_back(segment.lower, segment.upper);
  const Grouped<std::int32_t> inputs(band.vertices.size(), keyed);

  Placement x(band.vertices.size());
  for (std::size_t r = 0; r < band.rowCount(); ++r) {
    std::vector<std::int32_t> row(band.rowStarts[r + 1] - band.rowStarts[r]);
    std::iota(row.begin(), row.end(), band.rowStarts[r]);
    for (const std::int32_t vertex : row) {
      for (const std::int32_t input : inputs[vertex])
        x[vertex] += x[input] / static_cast<double>(inputs[vertex].size());
    }
    std::ranges::stable_sort(row, {}, [&](std::int32_t vertex) { return x[vertex]; });
    std::vector<double> wanted;
    std::vector<double> gaps;
    for (std::size_t i = 0; i < row.size(); ++i) {
      wanted.push_back(x[row[i]]);
      gaps.push_back(i == 0 ? 0 : distanceBetween(band, row[i - 1], row[i]));
    }
    spreadOut(wanted, gaps);
    for (std::size_t i = 0; i < row.size(); ++i) x[row[i]] = std::floor(wanted[i]);
  }
  return x;
}

void tighten(const Band& band, Placement& placement) {
  const Columns columns(band, placement);
  std::vector<std::int32_t> order;
  for (std::int32_t vertex = 0; vertex < std::ssize(placement); ++vertex) {
    if (columns.of[vertex] == vertex) order.push_back(vertex);
  }
  std::ranges::stable_sort(order, {}, [&](std::int32_t column) { return placement[column]; });
  bool hasMoved = true;
  for (int sweep = 0; sweep < kMostSweeps && hasMoved; ++sweep) {
    hasMoved = false;
    for (const std::int32_t column : order) {
      const double place = columns.bestPlace(column, placement);
      hasMoved |= place != std::exchange(placement[column], place);
    }
    std::ranges::reverse(order);
  }
  for (std::size_t vertex = 0; vertex < placement.size(); ++vertex) placement[vertex] = placement[columns.of[vertex]];
}

}  // namespace opdiff
