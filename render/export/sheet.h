// An exported picture: the verdict and the commonest rewrites, a legend, and the captioned panes side by side.
#pragma once

#include <vector>

#include "render/scene/draw_pane.h"
#include "render/scene/legend.h"

namespace opdiff {

// The part of the scene that a crop leaves, in whole points.
Rect shownPart(const Scene& scene, const std::optional<Rect>& crop);

class Sheet {
 public:
  // `scene` must outlive it. With `crop`, each pane shows only that part of it.
  Sheet(const Scene& scene, DrawOptions options, const std::optional<Rect>& crop = {});

  // With empty panes of this size, for the caller to draw in.
  Sheet(const Scene& scene, DrawOptions options, Point paneSize);

  Rect placeOf(std::size_t pane) const;
  double width() const { return paneWidth_ * static_cast<double>(scene_.panes.size()); }
  double height() const { return headerHeight_ + kCaptionHeight + shown_.height; }

  // Draws what overlaps `area`, with that area's corner at the canvas's 0, 0.
  void draw(const Rect& area, Canvas& canvas) const;

 private:
  static constexpr double kCaptionHeight = 28;

  enum class Filling : std::uint8_t { kWhole, kCropped, kEmpty };

  Sheet(const Scene& scene, DrawOptions options, const Rect& shown, Filling filling);
  void drawHeader(Point origin, Canvas& canvas) const;

  const Scene& scene_;
  DrawOptions options_;
  Filling filling_;
  Rect shown_;
  double paneWidth_;
  std::vector<TextLine> story_;
  std::vector<LegendEntry> legend_;
  double headerHeight_ = 0;
};

}  // namespace opdiff
