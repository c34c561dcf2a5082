#include "render/layout/packing.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace opdiff {
namespace {

constexpr double kGap = 32;
constexpr double kLeastCellWidth = 16;
constexpr double kMostCells = 1024;

// How far down each narrow column of a strip is filled.
class Skyline {
 public:
  explicit Skyline(double width)
      : cellWidth_(std::max(kLeastCellWidth, std::ceil(width / kMostCells))), floors_(cellsFor(width)) {}

  // The highest free place at or below the component's wanted top, and of those the leftmost.
  Point place(const ComponentSize& component) {
    const std::size_t cells = cellsFor(component.width + kGap);
    std::size_t best = 0;
    double bestTop = std::numeric_limits<double>::infinity();
    for (std::size_t at = 0; at + cells <= floors_.size() && bestTop > component.wantedTop; ++at) {
      if (floors_[at] >= bestTop || (at > 0 && floors_[at] == floors_[at - 1])) continue;
      const double top = std::max(component.wantedTop, std::ranges::max(std::span(floors_).subspan(at, cells)));
      if (top < bestTop) std::tie(best, bestTop) = std::pair(at, top);
    }
    std::ranges::fill(std::span(floors_).subspan(best, cells), bestTop + component.height + kGap);
    return {static_cast<double>(best) * cellWidth_, bestTop};
  }

 private:
  std::size_t cellsFor(double width) const { return static_cast<std::size_t>(std::ceil(width / cellWidth_)); }

  double cellWidth_;
  std::vector<double> floors_;
};

}  // namespace

std::vector<Point> pack(std::span<const ComponentSize> sizes, std::size_t main) {
  std::vector<std::size_t> others;
  double area = 0;
  double widest = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (i == main) continue;
    others.push_back(i);
    area += (sizes[i].width + kGap) * (sizes[i].height + kGap);
    widest = std::max(widest, sizes[i].width + kGap);
  }
  std::ranges::stable_sort(others, {}, [&](std::size_t i) { return std::pair(sizes[i].wantedTop, -sizes[i].height); });

  // As wide as they need to end about where the main one does, or to make a square if that one is short.
  Skyline strip(widest + area / std::max({sizes[main].height, std::sqrt(area), 1.0}));
  std::vector<Point> corners(sizes.size());
  for (const std::size_t i : others) {
    corners[i] = strip.place(sizes[i]);
    corners[i].x += sizes[main].width + kGap;
  }
  return corners;
}

}  // namespace opdiff
