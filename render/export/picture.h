// What a PNG, an SVG or a PDF shows: the sheet with the scene's panes, or the summary as a slide.
#pragma once

#include <variant>

#include "render/export/sheet.h"
#include "render/summary/summary_page.h"

namespace opdiff {

// In points.
inline constexpr Point kSummarySlide{1280, 720};

class ExportedPicture {
 public:
  // `scene` must outlive it.
  ExportedPicture(const Scene& scene, const ExportOptions& options);

  // In points.
  Point size() const;
  // Draws what overlaps `area`, with that area's corner at the canvas's 0, 0.
  void draw(const Rect& area, Canvas& canvas) const;

 private:
  std::variant<Sheet, SummaryPage> content_;
};

}  // namespace opdiff
