#include "render/layout/banding.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "core/base/platform.h"
#include "core/base/status.h"
#include "render/layout/band_placement.h"

namespace opdiff {
namespace {

// Larger bands are much slower and have no fewer crossings.
constexpr std::size_t kLeastVertices = 60;
constexpr std::size_t kMostVertices = 200;
// The rows below a band that go along with it hold up to this many.
constexpr std::size_t kVerticesAhead = 50;
// Wide rows stretch a band, since dot needs a few rows to see where edges are heading.
constexpr std::uint32_t kLeastRows = 6;
constexpr std::size_t kMostVerticesWhenWide = 900;
constexpr std::size_t kMostVerticesForDot = 2400;
// Dot keeps distances in 16 bits, and a box with thousands of ports is wider.
constexpr int kLargestExtentForDot = 30'000;
constexpr int kWaypointWeight = 4;
constexpr int kMostWorkerFailures = 3;
// Repeated layers each end a little to one side of where they began, so no band may lie further than this from the
// middle. The jog that this makes falls on a seam, where the fewest edges cross.
constexpr double kMostDrift = 400;
// Fewer do not repay starting another worker.
constexpr std::int64_t kLeastVerticesPerWorker = 1000;
constexpr std::int64_t kMostWorkers = 4;

// The rows that one band places.
struct BandRows {
  const LayeredGraph::Component* component = nullptr;
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

bool fitsDot(const Band& band) {
  const auto isTooWide = [](const Band::Extent& extent) { return extent.right > kLargestExtentForDot; };
  return band.vertices.size() <= kMostVerticesForDot && std::ranges::none_of(band.vertices, isTooWide);
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

class Bander {
 public:
  Bander(const LayeredGraph& graph, std::span<const Band::Extent> extents, LayoutJob& job)
      : graph_(graph), extents_(extents), job_(job), x_(extents.size()), indexInBand_(extents.size()) {}

  std::vector<BandRows> cutIntoBands() const {
    std::vector<BandRows> bands;
    for (const LayeredGraph::Component& component : graph_.components) {
      const bool isOneColumn = component.vertexCount == component.endRow - component.firstRow;
      for (std::uint32_t row = component.firstRow; row < component.endRow && !isOneColumn; row = bands.back().end)
        bands.push_back({&component, row, findCut(row, component.endRow)});
    }
    return bands;
  }

  // About how many vertices Graphviz gets before each band, and then in all. Most repeated bands come from the cache.
  std::vector<std::int64_t> workBefore(std::span<const BandRows> bands) {
    std::vector<std::int64_t> work{0};
    absl::flat_hash_set<Hash> seen;
    for (const BandRows& rows : bands) {
      std::vector<VertexId> vertices;
      const Band band = makeBand(rows, vertices);
      const bool isAsked = fitsDot(band) && seen.insert(hashOfBand(encodeBand(band))).second;
      work.push_back(work.back() + (isAsked ? std::ssize(vertices) : 0));
    }
    return work;
  }

  absl::Status place(std::span<const BandRows> bands) {
    for (const BandRows& rows : bands) OPDIFF_RETURN_IF_ERROR(placeRows(rows));
    return absl::OkStatus();
  }

  std::vector<double> takePlaces() && { return std::move(x_); }

 private:
  // Cuts where the fewest edges cross. A hash of the row breaks ties, so that repeated layers are cut alike and an
  // edit changes only its own band.
  std::pair<std::size_t, Hash> costOfCutBelow(std::uint32_t row) const {
    std::pair<std::size_t, Hash> cost;
    for (const VertexId vertex : graph_.rows[row]) cost.first += graph_.below[vertex].size();
    for (std::uint32_t near = row; near + 3 > row && near > 0; --near) {
      for (const VertexId vertex : graph_.rows[near]) {
        cost.second += mixHash(mixHash(row - near, extents_[vertex].right), graph_.below[vertex].size());
      }
    }
    return cost;
  }

  // The row after the band that starts at `first`.
  std::uint32_t findCut(std::uint32_t first, std::uint32_t end) const {
    std::size_t vertices = graph_.rows[first].size();
    std::uint32_t best = 0;
    std::pair<std::size_t, Hash> bestCost;
    for (std::uint32_t cut = first + 1; cut < end; ++cut) {
      const bool isDeepEnough = cut - first >= kLeastRows;
      if (isDeepEnough && vertices >= kLeastVertices) {
        const std::pair<std::size_t, Hash> cost = costOfCutBelow(cut - 1);
        if (best == 0 || cost < bestCost) std::tie(best, bestCost) = std::pair(cut, cost);
      }
      vertices += graph_.rows[cut].size();
      if (vertices > (isDeepEnough ? kMostVertices : kMostVerticesWhenWide)) return best != 0 ? best : cut;
    }
    return end;
  }

  // The row after those that go along with a band that ends at `end`.
  std::uint32_t lookAhead(std::uint32_t end, std::uint32_t last) const {
    std::size_t vertices = 0;
    std::uint32_t row = end;
    for (; row < last && (row == end || vertices + graph_.rows[row].size() <= kVerticesAhead); ++row)
      vertices += graph_.rows[row].size();
    return row;
  }

  // The row above and a few below go along, so that dot sees where the edges at the seams lead. `vertices` receives the
  // graph's vertex for each of the band's.
  Band makeBand(const BandRows& rows, std::vector<VertexId>& vertices) {
    const bool isFirstRowPinned = rows.first > rows.component->firstRow;
    const std::uint32_t first = isFirstRowPinned ? rows.first - 1 : rows.first;
    const std::uint32_t end = lookAhead(rows.end, rows.component->endRow);
    Band band{.isFirstRowPinned = isFirstRowPinned};
    for (std::uint32_t row = first; row < end; ++row) {
      vertices.insert(vertices.end(), graph_.rows[row].begin(), graph_.rows[row].end());
      if (row == first && isFirstRowPinned)
        std::ranges::sort(vertices, {}, [&](VertexId vertex) { return x_[vertex]; });
      band.rowStarts.push_back(static_cast<std::int32_t>(vertices.size()));
    }
    for (const VertexId vertex : vertices) {
      indexInBand_[vertex] = static_cast<std::int32_t>(band.vertices.size());
      band.vertices.push_back(extents_[vertex]);
    }
    for (const VertexId upper : std::span(vertices).first(band.rowStarts[band.rowCount() - 1])) {
      for (std::size_t i = 0; i < graph_.below[upper].size(); ++i) {
        const VertexId lower = graph_.below[upper][i];
        const int weight = graph_.isWaypoint(upper) && graph_.isWaypoint(lower) ? kWaypointWeight : 1;
        band.segments.push_back(
            {indexInBand_[upper], indexInBand_[lower], weight, static_cast<std::int32_t>(graph_.portsBelow[upper][i])});
      }
    }
    return band;
  }

  absl::StatusOr<BandPlacement> placementOf(const Band& band) {
    if (job_.stop.stop_requested()) return absl::CancelledError("the layout was cancelled");
    if (!fitsDot(band)) {
      job_.notes.insert("Some rows are too wide for Graphviz, so they have a simpler layout.");
    } else if (job_.workerFailures < kMostWorkerFailures) {
      absl::StatusOr<BandPlacement> placement = job_.worker.place(band, job_.stop);
      if (placement.ok() || absl::IsCancelled(placement.status())) return placement;
      ++job_.workerFailures;
      job_.notes.insert(messageOf(placement.status()) + ", so part of the picture has a simpler layout.");
    }
    return placeSimply(band);
  }

  // How far to move a band so that it hangs under the one above, without wandering off sideways.
  double shiftFor(const Band& band, const std::vector<VertexId>& vertices, const BandPlacement& placement) const {
    if (!band.isFirstRowPinned) return -median(placement);
    std::vector<double> offsets;
    for (std::int32_t i = 0; i < band.rowStarts[1]; ++i) {
      if (!graph_.below[vertices[i]].empty()) offsets.push_back(x_[vertices[i]] - placement[i]);
    }
    const double shift = median(std::move(offsets));
    const double drift = shift + median(placement);
    return shift - drift + std::clamp(drift, -kMostDrift, kMostDrift);
  }

  absl::Status placeRows(const BandRows& rows) {
    std::vector<VertexId> vertices;
    const Band band = makeBand(rows, vertices);
    OPDIFF_ASSIGN_OR_RETURN(BandPlacement placement, placementOf(band));
    tighten(band, placement);
    const double shift = shiftFor(band, vertices, placement);
    for (std::size_t i = band.isFirstRowPinned ? band.rowStarts[1] : 0; i < vertices.size(); ++i) {
      x_[vertices[i]] = std::round(placement[i] + shift);
      placed_ += graph_.rowOf[vertices[i]] < rows.end ? 1 : 0;
    }
    if (job_.onProgress) job_.onProgress(static_cast<double>(placed_) / static_cast<double>(x_.size()));
    return absl::OkStatus();
  }

  const LayeredGraph& graph_;
  std::span<const Band::Extent> extents_;
  LayoutJob& job_;
  std::vector<double> x_;
  std::vector<std::int32_t> indexInBand_;
  std::size_t placed_ = 0;
};

// Runs of bands that are about equal work, one for each worker.
std::vector<std::span<const BandRows>> shareOut(std::span<const BandRows> bands, std::span<const std::int64_t> work) {
  const std::int64_t cores = std::min(static_cast<std::int64_t>(usableCores()), kMostWorkers);
  const std::int64_t count = std::clamp<std::int64_t>(work.back() / kLeastVerticesPerWorker, 1, cores);
  std::vector<std::span<const BandRows>> shares;
  std::size_t first = 0;
  for (std::int64_t share = 1; share < count; ++share) {
    const std::size_t end = std::ranges::lower_bound(work, work.back() * share / count) - work.begin();
    shares.push_back(bands.subspan(first, end - first));
    first = end;
  }
  shares.push_back(bands.subspan(first));
  return shares;
}

}  // namespace

// A band depends on the order in which the one above leaves its last row. So the other workers only fill the cache:
// each guesses the order above its share, and within a few bands asks just what the first worker will.
absl::StatusOr<std::vector<double>> placeInBands(const LayeredGraph& graph, std::span<const Band::Extent> extents,
                                                 LayoutJob& job) {
  Bander bander(graph, extents, job);
  const std::vector<BandRows> bands = bander.cutIntoBands();
  const std::vector<std::int64_t> work = bander.workBefore(bands);
  if (job.budget) {
    if (work.back() > *job.budget) return absl::ResourceExhaustedError("the layout would take too long");
    *job.budget -= work.back();
  }
  const std::vector<std::span<const BandRows>> shares = shareOut(bands, work);
  const auto placeAhead = [&](std::span<const BandRows> share) {
    LayoutWorker worker = job.worker.colleague();
    LayoutJob own{worker, job.stop};
    Bander(graph, extents, own).place(share).IgnoreError();
  };
  std::vector<std::future<void>> ahead(shares.size());
  for (std::size_t i = 1; i < shares.size(); ++i)
    ahead[i] = std::async(std::launch::async | std::launch::deferred, placeAhead, shares[i]);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (i > 0) ahead[i].wait();
    OPDIFF_RETURN_IF_ERROR(bander.place(shares[i]));
  }
  return std::move(bander).takePlaces();
}

}  // namespace opdiff
