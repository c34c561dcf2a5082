#include "render/layout/band_placement.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/base/grouped.h"

namespace opdiff {
namespace {

constexpr int kMostSweeps = 12;
// Columns that come into line in one round move as one in the next.
constexpr int kRounds = 3;
constexpr double kSqueeze = 0.5;

double distanceBetween(const Band& band, std::int32_t left, std::int32_t right) {
  return band.vertices[left].right + kColumnGap + band.vertices[right].left;
}

// A column is a run of vertices joined by vertical segments. It moves as one, and is known by its top vertex.
struct Columns {
  struct Tie {
    std::int32_t other = 0;
    double amount = 0;
  };

  Columns(const Band& band, const BandPlacement& x) : of(x.size()) {
    std::iota(of.begin(), of.end(), 0);
    for (const Band::Segment& segment : band.segments) {
      if (std::abs(x[of[segment.upper]] - x[segment.lower]) <= 1) of[segment.lower] = of[segment.upper];
    }
    std::vector<Grouped<Tie>::Keyed> ties;
    for (const Band::Segment& segment : band.segments) {
      if (of[segment.upper] == of[segment.lower]) continue;
      ties.emplace_back(of[segment.upper], Tie{of[segment.lower], 1.0 * segment.weight});
      ties.emplace_back(of[segment.lower], Tie{of[segment.upper], 1.0 * segment.weight});
    }
    pulls = Grouped<Tie>(x.size(), ties);
    findNeighbours(band, x);
    for (std::int32_t vertex = 0; vertex < std::ssize(x); ++vertex) {
      if (of[vertex] == vertex) order.push_back(vertex);
    }
    std::ranges::stable_sort(order, {}, [&](std::int32_t column) { return x[column]; });
  }

  void findNeighbours(const Band& band, const BandPlacement& x) {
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

  // Where the column's segments are shortest, and within that range where they balance.
  double wantedPlace(std::int32_t column, const BandPlacement& x) {
    const std::span<Tie> ties = pulls[column];
    if (ties.empty()) return x[column];
    std::ranges::sort(ties, {}, [&](const Tie& tie) { return x[tie.other]; });
    double sum = 0;
    double weight = 0;
    for (const Tie& tie : ties) {
      sum += x[tie.other] * tie.amount;
      weight += tie.amount;
    }
    std::size_t middle = 0;
    double passed = ties[0].amount;
    while (2 * passed < weight) passed += ties[++middle].amount;
    const double least = x[ties[middle].other];
    return 2 * passed > weight ? least : std::clamp(std::round(sum / weight), least, x[ties[middle + 1].other]);
  }

  double keptOffLeft(std::int32_t column, double place, const BandPlacement& x) const {
    for (const Tie& limit : toTheLeft[column]) place = std::max(place, x[limit.other] + limit.amount);
    return place;
  }

  double keptOffRight(std::int32_t column, double place, const BandPlacement& x) const {
    for (const Tie& limit : toTheRight[column]) place = std::min(place, x[limit.other] - limit.amount);
    return place;
  }

  // Draws all columns towards the middle, then parts them again. Pushing rightwards and pushing leftwards both give
  // valid places, so their mean does too.
  void squeeze(BandPlacement& x) const {
    for (double& place : x) place = std::round(place * kSqueeze);
    BandPlacement leftwards = x;
    for (const std::int32_t column : order) x[column] = keptOffLeft(column, x[column], x);
    for (const std::int32_t column : order | std::views::reverse) {
      leftwards[column] = keptOffRight(column, leftwards[column], leftwards);
    }
    for (const std::int32_t column : order) x[column] = std::floor((x[column] + leftwards[column]) / 2);
  }

  void settle(BandPlacement& x) {
    bool hasMoved = true;
    for (int sweep = 0; sweep < kMostSweeps && hasMoved; ++sweep) {
      hasMoved = false;
      for (std::size_t i = 0; i < order.size(); ++i) {
        const std::int32_t column = order[sweep % 2 == 0 ? i : order.size() - 1 - i];
        const double place = keptOffLeft(column, keptOffRight(column, wantedPlace(column, x), x), x);
        hasMoved |= place != std::exchange(x[column], place);
      }
    }
    for (std::size_t vertex = 0; vertex < x.size(); ++vertex) x[vertex] = x[of[vertex]];
  }

  // From left to right.
  std::vector<std::int32_t> order;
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

BandPlacement placeSimply(const Band& band) {
  std::vector<Grouped<std::int32_t>::Keyed> keyed;
  keyed.reserve(band.segments.size());
  for (const Band::Segment& segment : band.segments) keyed.emplace_back(segment.lower, segment.upper);
  const Grouped<std::int32_t> inputs(band.vertices.size(), keyed);

  BandPlacement x(band.vertices.size());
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

void tighten(const Band& band, BandPlacement& placement) {
  for (int round = 0; round < kRounds; ++round) {
    Columns columns(band, placement);
    if (round == 0) columns.squeeze(placement);
    columns.settle(placement);
  }
}

}  // namespace opdiff
