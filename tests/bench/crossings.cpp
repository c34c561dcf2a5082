#include "tests/bench/crossings.h"

#include <algorithm>

namespace opdiff {
namespace {

// Odd, so that two mirrored curves meet inside a segment and not at a joint.
constexpr int kSegmentsPerCurve = 9;

struct Segment {
  Point top;
  Point bottom;
  std::size_t line = 0;

  // A point on the segment's line counts as one side, so a line that crosses at one of its joints is counted once.
  bool hasOnLeft(Point point) const {
    return (bottom.x - top.x) * (point.y - top.y) > (bottom.y - top.y) * (point.x - top.x);
  }
  bool separatesEndsOf(const Segment& other) const { return hasOnLeft(other.top) != hasOnLeft(other.bottom); }
};

std::vector<Segment> segmentsFromTheTop(std::span<const Polyline> lines) {
  std::vector<Segment> segments;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    for (std::size_t i = 1; i < lines[line].size(); ++i) {
      const auto [top, bottom] = std::ranges::minmax(lines[line][i - 1], lines[line][i], {}, &Point::y);
      segments.push_back({top, bottom, line});
    }
  }
  std::ranges::sort(segments, {}, [](const Segment& segment) { return segment.top.y; });
  return segments;
}

}  // namespace

void appendCurve(Polyline& line, const std::array<Point, 3>& curve) {
  const Point start = line.back();
  for (int step = 1; step <= kSegmentsPerCurve; ++step) {
    const double t = 1.0 * step / kSegmentsPerCurve;
    const double s = 1 - t;
    const auto blend = [&](double Point::* axis) {
      return s * s * s * start.*axis + 3 * s * t * (s * curve[0].*axis + t * curve[1].*axis) +
             t * t * t * curve[2].*axis;
    };
    line.push_back({blend(&Point::x), blend(&Point::y)});
  }
}

Polyline flattenedRoute(std::span<const Point> route) {
  Polyline line;
  for (const Point to : route) {
    if (line.empty() || line.back().x == to.x) {
      line.push_back(to);
    } else {
      const double middle = (line.back().y + to.y) / 2;
      appendCurve(line, {Point{line.back().x, middle}, Point{to.x, middle}, to});
    }
  }
  return line;
}

std::int64_t countCrossings(std::span<const Polyline> lines) {
  const std::vector<Segment> segments = segmentsFromTheTop(lines);
  std::int64_t crossings = 0;
  for (auto one = segments.begin(); one != segments.end(); ++one) {
    for (auto other = one + 1; other != segments.end() && other->top.y <= one->bottom.y; ++other) {
      if (one->line != other->line && one->separatesEndsOf(*other) && other->separatesEndsOf(*one)) ++crossings;
    }
  }
  return crossings;
}

}  // namespace opdiff
