#include <algorithm>

#include "render/summary/page_blocks.h"

namespace opdiff {
namespace {

constexpr double kAxisLabelHeight = 16;
constexpr double kSwatchLength = 14;
constexpr float kCurveWidth = 1.6F;

// In steps, since memory changes from one op to the next.
std::vector<Point> outlineOfCurve(const MemoryCurve& curve, std::int64_t most, const Rect& plot) {
  std::vector<Point> points;
  const double step = plot.width / static_cast<double>(curve.bytes.size());
  double x = plot.x;
  for (const std::int64_t bytes : curve.bytes) {
    const double y = plot.bottom() - plot.height * static_cast<double>(bytes) / static_cast<double>(most);
    if (points.empty() || points.back().y != y) points.insert(points.end(), {{x, y}, {x, y}});
    points.back().x = x += step;
  }
  return points;
}

Color colorOfCurve(const MemoryChart& chart, Side side, const Theme& theme) {
  if (chart.curves[otherSide(side)].bytes.empty()) return theme.heat;
  const Color after = theme[ColorRole::kChangedAfter].strong;
  const Color before = theme[ColorRole::kChangedBefore].strong;
  // One palette marks both sides alike.
  return side == kAfter ? after : before != after ? before : theme[ColorRole::kSame].strong;
}

void drawStretches(const MemoryChart& chart, const Rect& plot, PagePen& pen) {
  double taken = plot.x;
  for (const MemoryChart::Stretch& stretch : chart.stretches) {
    const double left = plot.x + plot.width * stretch.from;
    const std::string title = stretch.title.substr(0, stretch.title.find(": "));
    const double width = textWidth(Font::kText, title) + 8;
    const bool fits = width <= plot.width * (stretch.to - stretch.from);
    // The last one is often short, and its title may reach back to the left.
    const bool reachesBack = !fits && &stretch == &chart.stretches.back() && plot.right() - width >= taken;
    if (!fits && !reachesBack) continue;
    pen.box({left, plot.bottom(), 1, fits ? 12.0 : 4.0}, 0, {.fill = pen.theme().rule});
    taken = pen.text({(fits ? left : plot.right() - width) + 5, plot.bottom() + 13}, title, Font::kText,
                     pen.theme().faintText);
  }
}

// From the right.
void drawCaptions(const MemoryChart& chart, Point end, PagePen& pen) {
  for (const Side side : {kAfter, kBefore}) {
    const MemoryCurve& curve = chart.curves[side];
    if (curve.bytes.empty()) continue;
    const double start =
        pen.textEndingAt(end, curve.caption + " ›", Font::kBody, pen.theme().accent) - kSwatchLength - 5;
    pen.box({start, end.y - 6, kSwatchLength, 3}, 0, {.fill = colorOfCurve(chart, side, pen.theme())});
    pen.link({start - 3, end.y - 14, end.x - start + 6, 20}, curve.link, curve.caption + ", live buffers");
    end.x = start - kBlockGap;
  }
}

}  // namespace

double drawChart(const MemoryChart& chart, double plotHeight, const PageColumn& column, PagePen& pen) {
  const std::string title = "Memory over the step";
  double top = column.corner.y;
  double captionsWidth = 0;
  for (const MemoryCurve& curve : chart.curves)
    captionsWidth += textWidth(Font::kBody, curve.caption) + 3 * kSwatchLength;
  pen.heading(column.corner, column.width, title, "", {});
  if (textWidth(Font::kTitle, title) + captionsWidth > column.width) top += 20;
  drawCaptions(chart, {column.right(), top + 16}, pen);

  const Rect plot{column.corner.x, top + kHeadingHeight, column.width, plotHeight};
  std::int64_t most = 1;
  for (const MemoryCurve& curve : chart.curves) {
    if (!curve.bytes.empty()) most = std::max(most, std::ranges::max(curve.bytes));
  }
  const Side latest = chart.curves[kAfter].bytes.empty() ? kBefore : kAfter;
  std::vector<Point> area = outlineOfCurve(chart.curves[latest], most, plot);
  area.insert(area.end(), {{plot.right(), plot.bottom()}, {plot.x, plot.bottom()}});
  pen.polygon(std::move(area), mixed(pen.theme().background, colorOfCurve(chart, latest, pen.theme()), 10));
  for (const Side side : kSides) {
    if (chart.curves[side].bytes.empty()) continue;
    pen.route(outlineOfCurve(chart.curves[side], most, plot),
              {.stroke = colorOfCurve(chart, side, pen.theme()), .width = kCurveWidth});
  }
  pen.rule({plot.x, plot.bottom()}, plot.width);
  pen.link(plot, chart.curves[latest].link, title + ", live buffers");
  drawStretches(chart, plot, pen);
  return plot.bottom() + (chart.stretches.empty() ? 1 : kAxisLabelHeight);
}

}  // namespace opdiff
