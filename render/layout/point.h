// Places and areas, in points. y grows downwards.
#pragma once

#include <algorithm>
#include <span>

namespace opdiff {

struct Point {
  double x = 0;
  double y = 0;

  friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend bool operator==(const Point&, const Point&) = default;
};

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  Point centre() const { return {x + width / 2, y + height / 2}; }
  Rect movedBy(Point offset) const { return {x + offset.x, y + offset.y, width, height}; }
  Rect grownBy(double margin) const { return {x - margin, y - margin, width + 2 * margin, height + 2 * margin}; }
  Rect unitedWith(const Rect& other) const {
    const Point corner{std::min(x, other.x), std::min(y, other.y)};
    return {corner.x, corner.y, std::max(right(), other.right()) - corner.x,
            std::max(bottom(), other.bottom()) - corner.y};
  }
  // They must overlap.
  Rect cutTo(const Rect& other) const {
    const Point corner{std::max(x, other.x), std::max(y, other.y)};
    return {corner.x, corner.y, std::min(right(), other.right()) - corner.x,
            std::min(bottom(), other.bottom()) - corner.y};
  }
  bool contains(const Rect& other) const {
    return x <= other.x && other.right() <= right() && y <= other.y && other.bottom() <= bottom();
  }
  bool overlaps(const Rect& other) const {
    return x <= other.right() && other.x <= right() && y <= other.bottom() && other.y <= bottom();
  }
  friend bool operator==(const Rect&, const Rect&) = default;
};

// Empty if there are none.
inline Rect boundsOf(std::span<const Point> points) {
  if (points.empty()) return {};
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  return {left.x, top.y, right.x - left.x, bottom.y - top.y};
}

}  // namespace opdiff
