// The words that stay legible when a pane is zoomed out too far for its boxes' own: first each box's title, and from
// farther off those of frames, folds and scopes.
#pragma once

#include <string>
#include <vector>

#include "render/scene/canvas.h"
#include "render/scene/scene.h"

namespace opdiff {

struct FarTitle {
  // In pixels from the corner of the area on show.
  Rect place;
  std::string text;
  Font font = Font::kBadge;
  // Of the plate that it stands on. Absent if it stands in its box.
  std::optional<ColorRole> plate;
};

// No two overlap. None at a zoom at which drawPane draws the text itself. In time that grows with the number of frames,
// folds and scopes, and with what is in view at a zoom at which nodes have titles. The `ringed` boxes keep theirs from
// any distance, before all others.
std::vector<FarTitle> farTitlesOf(const Scene& scene, const Pane& pane, const Rect& area, double zoom,
                                  std::span<const BoxId> ringed = {});

// On a canvas whose points are pixels.
void drawFarTitles(std::span<const FarTitle> titles, const Theme& theme, Canvas& canvas);

}  // namespace opdiff
