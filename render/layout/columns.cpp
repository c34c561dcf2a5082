#include "render/layout/columns.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "render/layout/detour.h"

namespace opdiff {
namespace {

constexpr int kColumnRowGap = 18;
constexpr int kColumnGutter = 28;
// Under half of either.
constexpr int kColumnClearance = 8;
constexpr int kLaneGap = 10;
// A further column breaks the flow, so it has to gain this share in size.
constexpr double kCostOfColumn = 0.14;

// By box.
std::vector<std::size_t> columnsWithin(std::span<const BoxSize> sizes, int tallest) {
  std::vector<std::size_t> columns;
  int bottom = 0;
  for (const BoxSize& size : sizes) {
    const bool overflows = !columns.empty() && bottom + size.height > tallest;
    columns.push_back((columns.empty() ? 0 : columns.back()) + (overflows ? 1 : 0));
    bottom = (overflows ? 0 : bottom) + size.height + kColumnRowGap;
  }
  return columns;
}

std::vector<int> widthsOf(std::span<const BoxSize> sizes, std::span<const std::size_t> columns) {
  std::vector<int> widths(columns.back() + 1);
  for (std::size_t box = 0; box < sizes.size(); ++box)
    widths[columns[box]] = std::max(widths[columns[box]], sizes[box].width);
  return widths;
}

// The tallest column of any arrangement is some run of the boxes, so each run's height is tried.
std::vector<std::size_t> bestColumns(std::span<const BoxSize> sizes, Point room) {
  const int tallestBox = std::ranges::max(sizes, {}, &BoxSize::height).height;
  std::pair<double, int> best{std::numeric_limits<double>::infinity(), 0};
  for (std::size_t first = 0; first < sizes.size(); ++first) {
    int height = -kColumnRowGap;
    for (const BoxSize& size : sizes.subspan(first)) {
      height += size.height + kColumnRowGap;
      if (height < tallestBox) continue;
      const std::vector<int> widths = widthsOf(sizes, columnsWithin(sizes, height));
      const int width = std::reduce(widths.begin(), widths.end(), kColumnGutter * static_cast<int>(widths.size() - 1));
      const double shrinkage = std::max({1.0, width / room.x, height / room.y});
      best = std::min(best, {shrinkage * (1 + kCostOfColumn * static_cast<double>(widths.size() - 1)), height});
    }
  }
  return columnsWithin(sizes, best.second);
}

bool isBlocked(const PlanEdge& edge, const Plan& plan) {
  for (std::uint32_t box = edge.from + 1; box < edge.to; ++box) {
    if ((plan.boxes[box] & edge.panes) != 0) return true;
  }
  return false;
}

// By edge: its lane on the right of its column, from 1, if it passes boxes there. Shorter ones lie further in.
std::vector<int> lanesOf(const Plan& plan, std::span<const std::size_t> columns) {
  std::vector<std::size_t> passing;
  for (std::size_t index = 0; index < plan.edges.size(); ++index) {
    const PlanEdge& edge = plan.edges[index];
    if (!edge.isStub && columns[edge.from] == columns[edge.to] && isBlocked(edge, plan)) passing.push_back(index);
  }
  std::ranges::stable_sort(passing, {},
                           [&](std::size_t index) { return plan.edges[index].to - plan.edges[index].from; });
  std::vector<int> lanes(plan.edges.size());
  for (const std::size_t index : passing) {
    int taken = 0;
    for (const std::size_t other : passing) {
      if (plan.edges[other].from < plan.edges[index].to && plan.edges[index].from < plan.edges[other].to)
        taken = std::max(taken, lanes[other]);
    }
    lanes[index] = taken + 1;
  }
  return lanes;
}

// It leaves and arrives near the boxes' right ends, apart from the main flow and from an edge that ends where it
// starts.
std::vector<Point> routeInLane(const Rect& from, const Rect& to, double lane) {
  const double out = from.right() - 2 * kLaneGap;
  const double in = to.right() - 4 * kLaneGap;
  const double below = from.bottom() + kColumnClearance / 2.0;
  const double above = to.y - kColumnClearance - 2;
  return {{out, from.bottom()}, {out, below}, {lane, below}, {lane, above}, {in, above}, {in, to.y}};
}

// Straight down within a column, and else round the boxes.
std::vector<Point> routeAmong(const PlanEdge& edge, std::span<const Rect> rects) {
  const Point start{rects[edge.from].centre().x, rects[edge.from].bottom()};
  const Point end{rects[edge.to].centre().x, rects[edge.to].y};
  if (start.x == end.x && start.y < end.y) return {start, end};
  std::vector<Rect> obstacles;
  for (const Rect& rect : rects) obstacles.push_back(rect.grownBy(kColumnClearance));
  std::ranges::stable_sort(obstacles, {}, &Rect::y);
  std::vector<Point> route = detour(start + Point{0, kColumnClearance}, end - Point{0, kColumnClearance}, obstacles);
  route.insert(route.begin(), start);
  route.push_back(end);
  return route;
}

}  // namespace

Geometry layOutInColumns(const Plan& plan, std::span<const BoxSize> sizes, Point room) {
  const std::vector<std::size_t> columns = bestColumns(sizes, room);
  const std::vector<int> widths = widthsOf(sizes, columns);
  // An edge into the next column passes under the one and over the other.
  const double rim = widths.size() > 1 ? kColumnClearance : 0;
  const std::vector<int> lanes = lanesOf(plan, columns);
  std::vector<int> margins(widths.size());
  for (std::size_t edge = 0; edge < lanes.size(); ++edge) {
    int& margin = margins[columns[plan.edges[edge].from]];
    margin = std::max(margin, lanes[edge] * kLaneGap);
  }
  Geometry geometry;
  std::vector<Rect> rects;
  Point next{0, rim};
  for (std::size_t box = 0; box < sizes.size(); ++box) {
    if (box > 0 && columns[box] != columns[box - 1])
      next = {next.x + widths[columns[box - 1]] + margins[columns[box - 1]] + kColumnGutter, rim};
    const Rect rect{next.x + (widths[columns[box]] - sizes[box].width) / 2.0, next.y, 1.0 * sizes[box].width,
                    1.0 * sizes[box].height};
    rects.push_back(rect);
    geometry.corners.push_back({rect.x, rect.y});
    geometry.width = std::max(geometry.width, rect.right() + margins[columns[box]]);
    geometry.height = std::max(geometry.height, rect.bottom() + rim);
    next.y = rect.bottom() + kColumnRowGap;
  }
  std::vector<Grouped<Point>::Keyed> points;
  for (std::uint32_t edge = 0; edge < plan.edges.size(); ++edge) {
    const PlanEdge& own = plan.edges[edge];
    if (own.isStub) continue;
    const double lane = rects[own.from].centre().x + widths[columns[own.from]] / 2.0 + lanes[edge] * kLaneGap;
    for (const Point point :
         lanes[edge] > 0 ? routeInLane(rects[own.from], rects[own.to], lane) : routeAmong(own, rects))
      points.emplace_back(edge, point);
  }
  geometry.routes = Grouped<Point>(plan.edges.size(), points);
  return geometry;
}

}  // namespace opdiff
