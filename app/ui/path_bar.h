// Where the user is: back and forward, the callers that lead here, the chooser of the graph, the chosen instance, and
// what narrows the view.
#pragma once

#include <QtWidgets/QFrame>

#include "app/ui/menus/actions.h"

class QComboBox;
class QHBoxLayout;
class QToolButton;

namespace opdiff {

class PathBar : public QFrame {
 public:
  PathBar(Workspace& workspace, const Actions& actions, QWidget* parent);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QToolButton* addButton(QAction* action, const QString& text);
  void addGraphChooser(QAction* opener);
  void addChips(const Actions& actions);
  void addRewriteChip();
  void showCrumbs();
  void showGraph();
  void showRewrite();

  Workspace& workspace_;
  const Viewer& viewer_;
  QHBoxLayout* layout_;
  std::vector<QToolButton*> crumbs_;
  QComboBox* chooser_ = nullptr;
  QToolButton* rewrite_ = nullptr;
};

}  // namespace opdiff
