// An exported picture: the verdict and the commonest rewrites, a legend, and the captioned panes side by side.
#pragma once

#include <vector>

#include "render/scene/draw_pane.h"
#include "render/scene/legend.h"

namespace opdiff {

class Sheet {
 public:
  // `scene` must outlive it. With `crop`, each pane shows only that part of it.
  Sheet(const Scene& scene, DrawOptions options, const std::optional<Rect>& crop = {});

  double width() const { return paneWidth_ * static_cast<double>(scene_.panes.size()); }
  double height() const { return headerHeight_ + kCaptionHeight + shown_.height; }

  // Draws what overlaps `area`, with that area's corner at the canvas's 0, 0.
  void draw(const Rect& area, Canvas& canvas) const;

 private:
  static constexpr double kCaptionHeight = 28;

  void drawHeader(Point origin, Canvas& canvas) const;

  const Scene& scene_;
  DrawOptions options_;
  bool isCropped_;
  Rect shown_;
  double paneWidth_;
  std::vector<TextLine> story_;
  std::vector<LegendEntry> legend_;
  double headerHeight_ = 0;
};

}  // namespace opdiff
