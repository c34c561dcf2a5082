#include "render/scene/painter_canvas.h"

#include <QtGui/QPainter>
#include <QtGui/QPainterPath>

namespace opdiff {
namespace {

QPointF toQt(Point point) { return {point.x, point.y}; }

}  // namespace

void PainterCanvas::use(const Ink& ink) {
  if (ink_ == ink) return;
  ink_ = ink;
  painter_.setRenderHint(QPainter::Antialiasing, ink.width > 0);
  painter_.setBrush(ink.fill == kNoColor ? QBrush() : QBrush(QColor::fromRgba(ink.fill)));
  QPen pen(QColor::fromRgba(ink.stroke), ink.width, ink.stroke == kNoColor ? Qt::NoPen : Qt::SolidLine, Qt::FlatCap);
  if (ink.isDashed) pen.setDashPattern({kDashLength, kDashGap});
  painter_.setPen(pen);
}

void PainterCanvas::box(const Rect& rect, double radius, const Ink& ink) {
  use(ink);
  const QRectF area(toQt(Point{rect.x, rect.y} + origin()), QSizeF(rect.width, rect.height));
  if (radius > 0) {
    painter_.drawRoundedRect(area, radius, radius);
  } else {
    painter_.drawRect(area);
  }
}

void PainterCanvas::route(std::span<const Point> points, const Ink& ink) {
  use(ink);
  QPainterPath path(toQt(points.front() + origin()));
  for (std::size_t i = 1; i < points.size(); ++i) {
    const QPointF from = toQt(points[i - 1] + origin());
    const QPointF to = toQt(points[i] + origin());
    const double middle = (from.y() + to.y()) / 2;
    if (from.x() == to.x() || from.y() == to.y() || ink.width == 0) {
      path.lineTo(to);
    } else {
      path.cubicTo({from.x(), middle}, {to.x(), middle}, to);
    }
  }
  painter_.drawPath(path);
}

void PainterCanvas::polygon(std::span<const Point> corners, Color fill) {
  use({.fill = fill});
  QPolygonF outline;
  for (const Point corner : corners) outline.append(toQt(corner + origin()));
  painter_.drawPolygon(outline);
}

void PainterCanvas::text(Point start, std::string_view text, Font font, Color color) {
  use({.stroke = color});
  std::optional<QFont>& known = fonts_[static_cast<int>(font)];
  if (!known) known = qtFont(font);
  painter_.setFont(*known);
  painter_.drawText(toQt(start + origin()), QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())));
}

void PainterCanvas::beginClip(const Rect& rect) {
  painter_.setClipRect(QRectF(toQt(Point{rect.x, rect.y} + origin()), QSizeF(rect.width, rect.height)));
}

void PainterCanvas::endClip() { painter_.setClipping(false); }

}  // namespace opdiff
