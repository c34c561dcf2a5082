// The commonest actions as buttons, the place among the changes, and the chooser of the graph.
#pragma once

#include <QtWidgets/QToolBar>

#include "app/ui/actions.h"

namespace opdiff {

class ToolBar : public QToolBar {
 public:
  ToolBar(Document& document, Viewer& viewer, const Actions& actions, QWidget* parent);

 private:
  void addButton(QAction* action, const QString& text);
  void addChangeCounter(Viewer& viewer);
  void addGraphChooser(Document& document, Viewer& viewer);
};

}  // namespace opdiff
