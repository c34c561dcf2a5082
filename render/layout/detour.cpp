// Down from the upper end, and then across to the lower one. The obstacles keep apart, so the rim of each is free.
#include "render/layout/detour.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace opdiff {
namespace {

// Of two ways round an obstacle, the one that adds less to a journey. Of equals, the nearer.
double shorterWay(double one, double other, double from, double to) {
  const auto cost = [&](double by) { return std::pair(std::abs(by - from) + std::abs(to - by), std::abs(by - from)); };
  return cost(one) <= cost(other) ? one : other;
}

}  // namespace

std::vector<Point> detour(Point from, Point to, std::span<const Rect> obstacles) {
  const bool rises = to.y < from.y;
  if (rises) std::swap(from, to);
  std::vector<Point> path{from};
  std::vector<Rect> lastRow;
  double x = from.x;
  // Nothing reaches below this that starts above the obstacle at hand.
  double clearFrom = from.y;
  double lowest = from.y;
  double lastTop = from.y;
  for (const Rect& rect : obstacles) {
    if (rect.y >= to.y) break;
    if (std::exchange(lastTop, rect.y) != rect.y) clearFrom = lowest;
    lowest = std::max(lowest, rect.bottom());
    if (rect.bottom() > to.y) lastRow.push_back(rect);
    if (rect.bottom() <= from.y || x <= rect.x || x >= rect.right()) continue;
    // Turning early keeps it from seeming to enter the box.
    const double y = std::min(rect.y, std::round(std::midpoint(clearFrom, rect.y)));
    path.push_back({x, y});
    x = shorterWay(rect.x, rect.right(), x, to.x);
    path.push_back({x, y});
  }
  path.push_back({x, to.y});

  const bool goesRight = x < to.x;
  std::ranges::sort(lastRow, {}, [&](const Rect& rect) { return goesRight ? rect.x : -rect.x; });
  for (const Rect& rect : lastRow) {
    if (rect.right() <= std::min(x, to.x) || rect.x >= std::max(x, to.x)) continue;
    const double y = shorterWay(rect.y, rect.bottom(), to.y, to.y);
    const double near = goesRight ? rect.x : rect.right();
    const double far = goesRight ? rect.right() : rect.x;
    path.insert(path.end(), {{near, to.y}, {near, y}, {far, y}, {far, to.y}});
  }
  path.push_back(to);
  path.erase(std::unique(path.begin(), path.end()), path.end());
  if (rises) std::ranges::reverse(path);
  return path;
}

}  // namespace opdiff
