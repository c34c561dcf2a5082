// The commonest actions as buttons, the place among the changes, and the search field.
#pragma once

#include <QtWidgets/QToolBar>

#include "app/ui/menus/actions.h"

class QMainWindow;
class QToolButton;

namespace opdiff {

class ToolBar : public QToolBar {
 public:
  // The search field hands the keys back to `window`'s central widget.
  ToolBar(Workspace& workspace, const Actions& actions, QMainWindow* window);

 private:
  void addButton(QAction* action, const QString& text);
  QToolButton* addMenuButton(QMenu* menu);
  void addChangeCounter(Workspace& workspace);
  void addDiffButtons(Workspace& workspace, const Actions& actions);
};

}  // namespace opdiff
