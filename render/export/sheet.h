// An exported picture: a title, the verdict and the commonest rewrites, a legend, and the captioned panes.
#pragma once

#include <vector>

#include "render/export/export.h"
#include "render/scene/legend.h"

namespace opdiff {

// The part of the scene that a crop leaves to the first pane, in whole points.
Rect shownPart(const Scene& scene, const ExportOptions& options);

class Sheet {
 public:
  // `scene` must outlive it. With a crop, each pane shows only that part of it.
  Sheet(const Scene& scene, const ExportOptions& options);

  // With empty panes of this size, for the caller to draw in.
  Sheet(const Scene& scene, const ExportOptions& options, Point paneSize);

  Rect placeOf(std::size_t pane) const;
  double width() const { return cellOf(scene_.panes.size() - 1).right(); }
  double height() const { return cellOf(scene_.panes.size() - 1).bottom(); }

  // Draws what overlaps `area`, with that area's corner at the canvas's 0, 0.
  void draw(const Rect& area, Canvas& canvas) const;

 private:
  static constexpr double kCaptionHeight = 28;

  enum class Filling : std::uint8_t { kWhole, kCropped, kEmpty };

  Sheet(const Scene& scene, const ExportOptions& options, const Rect& shown, Filling filling);
  // A pane with its caption, and the room that is left beside it.
  Rect cellOf(std::size_t pane) const;
  void drawHeader(Point origin, Canvas& canvas) const;
  void drawCell(std::size_t pane, const Rect& area, Canvas& canvas) const;

  const Scene& scene_;
  DrawOptions options_;
  Filling filling_;
  Rect shown_;
  Point shift_;
  bool isStacked_;
  double paneWidth_;
  std::vector<TextLine> story_;
  std::vector<LegendEntry> legend_;
  double headerHeight_ = 0;
};

}  // namespace opdiff
