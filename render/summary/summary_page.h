// A summary laid out for a size. The window and the exports draw this one page.
//
//   const SummaryPage page(summary, {1000, 620}, theme);
//   page.draw(canvas);
//   if (const PageLink* link = page.linkAt(point)) follow(link->target);
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/summary/summary.h"
#include "render/scene/canvas.h"

namespace opdiff {

struct PageLink {
  Rect rect;
  SummaryLink target;
  // All that it says, uncut, for a tooltip and a screen reader.
  std::string words;
};

// What the page is drawn with, in order.
struct PageStrokes {
  struct Box {
    Rect rect;
    double radius = 0;
    Ink ink;
  };
  struct Route {
    std::vector<Point> points;
    Ink ink;
  };
  struct Polygon {
    std::vector<Point> corners;
    Color fill = kNoColor;
  };
  struct Text {
    Point start;
    std::string text;
    Font font = Font::kBody;
    Color color = kNoColor;
  };

  std::vector<std::variant<Box, Route, Polygon, Text>> strokes;
  // In reading order. One that lies inside another comes after it.
  std::vector<PageLink> links;
};

// From 1 to 2: how much to enlarge the page in a large room. It is then laid out for the room divided by that.
double summaryZoomFor(Point room);

class SummaryPage {
 public:
  // Quick enough for each resize, whatever the model's size. It keeps nothing of `summary`.
  SummaryPage(const ModelSummary& summary, Point room, const Theme& theme);

  // The room, but higher if that is too small for what must be told. The page then scrolls.
  Point size() const { return size_; }
  // With its background, from the canvas's origin.
  void draw(Canvas& canvas) const;

  std::span<const PageLink> links() const { return content_.links; }
  // The innermost, or null.
  const PageLink* linkAt(Point point) const;

 private:
  Point size_;
  Color background_;
  PageStrokes content_;
};

}  // namespace opdiff
