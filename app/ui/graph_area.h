// The captioned panes side by side, with one scroll bar.
#pragma once

#include <QtWidgets/QWidget>

#include "app/state/viewer.h"

class QScrollBar;

namespace opdiff {

class GraphArea : public QWidget {
 public:
  // `menu` is offered on a right click.
  GraphArea(Viewer& viewer, const QList<QAction*>& menu, QWidget* parent);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QWidget* makeColumn(std::size_t index, const QList<QAction*>& menu);
  void followCamera();

  Viewer& viewer_;
  QScrollBar* scrollBar_;
};

}  // namespace opdiff
