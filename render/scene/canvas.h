// The few strokes that pictures are made of. The window, PNG and PDF share one canvas, and SVG has another.
#pragma once

#include <span>
#include <string_view>

#include "render/layout/point.h"
#include "render/scene/fonts.h"
#include "render/scene/theme.h"

namespace opdiff {

struct Ink {
  Color fill = kNoColor;
  Color stroke = kNoColor;
  // In points. 0 is one pixel at any zoom, unsmoothed, which is much quicker.
  float width = 1;
  bool isDashed = false;

  friend auto operator<=>(const Ink&, const Ink&) = default;
};

// In multiples of a line's width.
inline constexpr double kDashLength = 3.5;
inline constexpr double kDashGap = 2.5;

class Canvas {
 public:
  virtual ~Canvas() = default;

  // Added to all the coordinates that follow.
  void setOrigin(Point origin) { origin_ = origin; }

  virtual void box(const Rect& rect, double radius, const Ink& ink) = 0;
  // Points that differ in both x and y are joined by a curve that leaves and arrives vertically, others by a line.
  virtual void route(std::span<const Point> points, const Ink& ink) = 0;
  virtual void polygon(std::span<const Point> corners, Color fill) = 0;
  // `start` is on the baseline, and `text` is printable.
  virtual void text(Point start, std::string_view text, Font font, Color color) = 0;

  // What is drawn between the two is cut to `rect`. They do not nest.
  virtual void beginClip(const Rect& rect) = 0;
  virtual void endClip() = 0;

  // Brackets the strokes of one thing, where the format can name it.
  virtual void beginGroup(std::string_view /*title*/) {}
  virtual void endGroup() {}

 protected:
  Point origin() const { return origin_; }

 private:
  Point origin_;
};

}  // namespace opdiff
