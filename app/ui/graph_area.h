// The captioned panes, side by side or stacked, with one scroll bar and the minimap.
#pragma once

#include <QtWidgets/QWidget>

#include "app/ui/menus/actions.h"

class QBoxLayout;
class QScrollBar;

namespace opdiff {

class GraphArea : public QWidget {
 public:
  GraphArea(Workspace& workspace, const Actions& actions, QWidget* parent);

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  QWidget* makeColumn(std::size_t index, const Actions& actions);
  void followScene();
  Point room() const;
  void arrangePanes();
  void followCamera();

  Workspace& workspace_;
  Viewer& viewer_;
  QScrollBar* scrollBar_;
  QWidget* divider_;
  QWidget* second_ = nullptr;
  QBoxLayout* panes_ = nullptr;
  // What the panes were last arranged for.
  std::tuple<const Module*, Sided<GraphId>, Coverage, std::optional<NodeRef>, Arrangement, std::size_t> arranged_;
  QSize windowSize_;
};

}  // namespace opdiff
