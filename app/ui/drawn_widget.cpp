#include "app/ui/drawn_widget.h"

#include <QtGui/QPainter>

#include "render/scene/painter_canvas.h"

namespace opdiff {

DrawnWidget::DrawnWidget(int height, Draw draw, QWidget* parent) : QWidget(parent), draw_(std::move(draw)) {
  setFixedHeight(height);
}

void DrawnWidget::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  PainterCanvas canvas(painter);
  draw_({0, 0, 1.0 * width(), 1.0 * height()}, canvas);
}

}  // namespace opdiff
