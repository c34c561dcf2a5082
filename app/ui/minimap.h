// The whole scene in a corner of a pane, with its changes marked and what is in view outlined. Dragging on it pans.
#pragma once

#include <QtGui/QPixmap>
#include <QtWidgets/QWidget>

#include "app/state/workspace.h"

namespace opdiff {

class Minimap : public QWidget {
 public:
  // It floats over the bottom right corner of `parent`.
  Minimap(Workspace& workspace, QWidget* parent);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  void place();
  void drawScene();
  // A picture can be thousands of times as high as it is wide, so the two axes have scales of their own.
  QRectF toMap(const Rect& rect) const;

  Workspace& workspace_;
  // Null when it is stale.
  QPixmap picture_;
};

}  // namespace opdiff
