// Assembles the window. The state lives in the Workspace.
#pragma once

#include <QtWidgets/QMainWindow>

#include "app/state/workspace.h"

namespace opdiff {

class Actions;
class PointerAnchor;
class TabbedDock;

class MainWindow : public QMainWindow {
 public:
  // `workspace` must outlive it.
  explicit MainWindow(Workspace& workspace);

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  void addCentre(const Actions& actions);
  TabbedDock* makeListsDock(const Actions& actions);
  void addDocks(const Actions& actions);

  Workspace& workspace_;
  PointerAnchor* anchor_ = nullptr;
};

}  // namespace opdiff
