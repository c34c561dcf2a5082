// Strokes as SVG elements. QSvgGenerator would write 700 bytes a node and round coordinates to six digits; here styles
// are shared classes.
#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "render/scene/canvas.h"

namespace opdiff {

// "#0969da", or "none".
std::string svgColor(Color color);

class SvgCanvas final : public Canvas {
 public:
  enum class TextWidth : std::uint8_t {
    kNatural,
    kMeasured,  // as wide as it was laid out, whatever font the viewer has
  };

  // `write` gets each element. Once `stop` is requested, strokes cost next to nothing.
  SvgCanvas(std::function<void(std::string_view)> write, TextWidth textWidth, std::stop_token stop);

  void box(const Rect& rect, double radius, const Ink& ink) override;
  void route(std::span<const Point> points, const Ink& ink) override;
  void polygon(std::span<const Point> corners, Color fill) override;
  void text(Point start, std::string_view text, Font font, Color color) override;
  void beginClip(const Rect& rect) override;
  void endClip() override;
  void beginGroup(std::string_view title) override;
  void endGroup() override;

  // The CSS for all that has been drawn, with each colour as `paint` spells it.
  std::string styles(const std::function<std::string(Color)>& paint = svgColor) const;

 private:
  // Each piece is markup, a number or Escaped text.
  template <typename... Pieces>
  void put(const Pieces&... pieces);
  void startPath(const Ink& ink, Point start);
  void finish(std::string_view end);

  std::function<void(std::string_view)> write_;
  TextWidth textWidth_;
  std::stop_token stop_;
  // Its first `size_` bytes are the element so far.
  std::string element_;
  std::size_t size_ = 0;
  int clips_ = 0;
  std::map<Ink, int> inks_;
  std::map<std::pair<Font, Color>, int> textStyles_;
};

}  // namespace opdiff
