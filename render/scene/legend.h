// The words around a picture: what its colours and marks mean, and what each pane shows.
#pragma once

#include <string>
#include <vector>

#include "render/scene/canvas.h"
#include "render/scene/scene.h"

namespace opdiff {

struct LegendEntry {
  enum class Mark : std::uint8_t { kSwatch, kControlEdge, kPort, kBridge, kTint, kPartChange, kHue, kMemory };

  Mark mark = Mark::kSwatch;
  ColorRole colorRole = ColorRole::kSame;
  Glyph glyph = Glyph::kNoGlyph;
  std::string text;
  std::size_t hue = 0;
};

// The counts are those of the whole comparison. Lighter colours and the marks of edges are listed if the scene has
// them.
std::vector<LegendEntry> legendOf(const Scene& scene, bool showsPorts);

inline constexpr double kLegendLineHeight = 22;

// Sets the entries in lines of at most `width`, from the origin, and returns their height. `canvas` may be null.
double drawLegend(std::span<const LegendEntry> entries, double width, const Theme& theme, Canvas* canvas);

// For what tells that the verdict is inconclusive, which must not look like a pass.
inline constexpr ColorRole kInconclusiveColorRole = ColorRole::kHoldsChanges;

struct VerdictText {
  std::string headline;  // "Different"
  std::string detail;    // "2 changed, 4 removed"; may be empty

  std::string line() const { return detail.empty() ? headline : headline + ": " + detail; }
};

VerdictText verdictText(const Diff& diff);
// "Both compute the same: they differ only in dead nodes." Empty unless Diff::differsOnlyInForm.
std::string claimSentence(const Diff& diff);

struct PaneCaption {
  // "Before", "After", "Overlay" or, for a single graph, "Graph".
  std::string role;
  std::string file;
  // "main  ·  12 nodes"
  std::string graph;
  // The scope that the boxes leave out of their names: "in model/encoder/". May be empty.
  std::string scope;
  // Both files' names, so that a cut one keeps what tells it from the other.
  Sided<std::string> files;
};

PaneCaption captionOf(const Scene& scene, const Pane& pane);

// Draws a caption in a bar, cutting its names to fit.
void drawCaption(const PaneCaption& caption, const Rect& bar, const Theme& theme, Canvas& canvas);

}  // namespace opdiff
