// Draws SVG that follows the reader's scheme: each colour is a variable of CSS, with a light and a dark value.
#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "render/export/svg_canvas.h"

namespace opdiff::report {

class SchemeCanvas final : private Canvas {
 public:
  // Called once for each scheme. It must make the same strokes in both.
  using Drawing = std::function<void(const Theme&, Canvas&)>;

  SchemeCanvas(Palette palette, const std::stop_token& stop);

  // `origin` is added to its coordinates.
  std::string markupOf(Point origin, const Drawing& draw);
  // The CSS for all that has been drawn, and the themes' own colours for the page.
  std::string styles() const;

 private:
  void box(const Rect& rect, double radius, const Ink& ink) override;
  void route(std::span<const Point> points, const Ink& ink) override;
  void polygon(std::span<const Point> corners, Color fill) override;
  void text(Point start, std::string_view text, Font font, Color color) override;
  void beginClip(const Rect& rect) override;
  void endClip() override;

  // In the dark pass it notes the colour. In the light one it gives the number of the pair, from 1.
  Color variableFor(Color color);
  Ink variablesFor(Ink ink);
  SvgCanvas& svg();
  std::string variablesOf(const Theme& theme) const;

  Theme light_;
  Theme dark_;
  std::string markup_;
  SvgCanvas svg_;
  bool isDarkPass_ = false;
  std::vector<Color> darkColors_;
  std::size_t nextColor_ = 0;
  // By the light and the dark colour.
  std::map<std::pair<Color, Color>, Color> variables_;
};

}  // namespace opdiff::report
