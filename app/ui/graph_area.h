// The captioned panes side by side, with one scroll bar and the minimap.
#pragma once

#include <QtWidgets/QWidget>

#include "app/ui/menus/actions.h"

class QScrollBar;

namespace opdiff {

class GraphArea : public QWidget {
 public:
  GraphArea(Workspace& workspace, const Actions& actions, QWidget* parent);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QWidget* makeColumn(std::size_t index, const Actions& actions);
  void followCamera();

  Workspace& workspace_;
  Viewer& viewer_;
  QScrollBar* scrollBar_;
};

}  // namespace opdiff
