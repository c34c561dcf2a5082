// A widget whose content is drawn on a Canvas, so that captions and the legend look as they do in an export.
#pragma once

#include <QtWidgets/QWidget>
#include <functional>

#include "render/scene/canvas.h"

namespace opdiff {

class DrawnWidget : public QWidget {
 public:
  using Draw = std::function<void(const Rect& area, Canvas& canvas)>;

  DrawnWidget(int height, Draw draw, QWidget* parent);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Draw draw_;
};

}  // namespace opdiff
