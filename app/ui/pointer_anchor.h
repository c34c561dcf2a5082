// Lets a dock come and go at a click in the graph, without moving what was clicked from under the pointer.
#pragma once

#include <QtCore/QTimer>
#include <QtWidgets/QMainWindow>
#include <functional>

#include "app/state/view/viewer.h"

namespace opdiff {

class PointerAnchor : public QObject {
 public:
  // It watches the clicks in the panes of `graphArea`.
  PointerAnchor(Viewer& viewer, QWidget* graphArea, QMainWindow* window);

  // Shows or hides the dock, and lays the window out at once. If the dock would take the very place that is being
  // clicked, it waits until no second click can follow, and the selection is then brought back into view. So it does
  // beside a map that is seen whole, which is then framed anew.
  void setVisible(QDockWidget* dock, bool isVisible);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  bool wouldDisplaceClick(QDockWidget* dock) const;
  bool framesMap() const;
  void change(QDockWidget* dock, bool isVisible);

  Viewer& viewer_;
  QWidget* graphArea_;
  QMainWindow* window_;
  // Null unless a click is being handled.
  QWidget* clickedPane_ = nullptr;
  // In the window.
  QPoint click_;
  QTimer* wait_;
  std::function<void()> afterWait_;
};

}  // namespace opdiff
