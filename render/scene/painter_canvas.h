// A canvas on a QPainter, whose transform gives the zoom.
#pragma once

#include <QtGui/QFont>
#include <array>
#include <optional>

#include "render/scene/canvas.h"

class QPainter;

namespace opdiff {

class PainterCanvas final : public Canvas {
 public:
  // Nothing else may change the painter's pen, brush or font while this is in use.
  explicit PainterCanvas(QPainter& painter) : painter_(painter) {}

  void box(const Rect& rect, double radius, const Ink& ink) override;
  void route(std::span<const Point> points, const Ink& ink) override;
  void polygon(std::span<const Point> corners, Color fill) override;
  void text(Point start, std::string_view text, Font font, Color color) override;
  void beginClip(const Rect& rect) override;
  void endClip() override;

 private:
  void use(const Ink& ink);

  QPainter& painter_;
  std::optional<Ink> ink_;
  std::array<std::optional<QFont>, kFontCount> fonts_;
};

}  // namespace opdiff
