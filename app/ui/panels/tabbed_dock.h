// A dock whose title bar is the tabs of its pages. It shows while it has something to show, unless the user hid it.
// One that was asked for stays until the user hides it, or goes to the summary.
#pragma once

#include <QtWidgets/QDockWidget>
#include <functional>

#include "app/state/workspace.h"

class QStackedWidget;
class QTabBar;

namespace opdiff {

class TabbedDock : public QDockWidget {
 public:
  // `name` is how the settings know it.
  TabbedDock(const QString& name, Workspace& workspace, std::function<bool()> isOfUse, QWidget* parent);

  // `opener`, if any, turns to the page and gives it the keys.
  void addPage(const QString& title, QWidget* page, const QAction* opener = nullptr);
  // Takes the room beside the tabs, and makes it a low dock for the bottom of the window.
  void addHeader(QWidget* header);
  // A narrow window gives it less, and a wide one more.
  void setUsualWidth(int width);
  void turnTo(QWidget* page);
  // Turns to the page, and shows the dock even if it has nothing to show or was hidden.
  void bringUp(QWidget* page);
  // Shows or hides it, now and from here on: by `show`, if there is one.
  void followState(std::function<void(bool)> show = {});

 private:
  void refresh();

  Workspace& workspace_;
  std::function<bool()> isOfUse_;
  std::function<void(bool)> show_;
  bool isAsked_ = false;
  bool wasOnSummary_ = false;
  QTabBar* tabs_;
  QStackedWidget* pages_;
};

}  // namespace opdiff
