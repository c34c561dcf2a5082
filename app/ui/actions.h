// Everything that the menus, the tool bar and the keys can do, kept enabled and checked as the state says.
#pragma once

#include <QtGui/QAction>
#include <functional>
#include <vector>

#include "app/state/viewer.h"

class QMenu;
class QMenuBar;

namespace opdiff {

class Actions : public QObject {
 public:
  // Fills `menuBar`. Each action's object name is its text.
  Actions(Document& document, Viewer& viewer, QMenuBar* menuBar);

  // Those that other widgets show too.
  QAction* open = nullptr;
  QAction* exportPicture = nullptr;
  QAction* swapSides = nullptr;
  QAction* showChanges = nullptr;
  QAction* showAll = nullptr;
  QAction* fit = nullptr;
  QAction* controlEdges = nullptr;
  QAction* ports = nullptr;
  QAction* identity = nullptr;
  QAction* previousChange = nullptr;
  QAction* nextChange = nullptr;
  QAction* back = nullptr;
  QList<QAction*> samples;
  // Those that act on the selection.
  QList<QAction*> forSelection;

 private:
  using Test = std::function<bool()>;

  struct Spec {
    QString text;
    QList<QKeySequence> keys;
    std::function<void()> run;
    Test isEnabled;
    // Makes it a switch.
    Test isChecked;
  };

  QAction* add(QMenu* menu, Spec spec);
  void addFileMenu(QMenu* menu);
  void addViewMenu(QMenu* menu);
  void addZoomActions(QMenu* menu);
  void addGoMenu(QMenu* menu);
  void addSelectionActions(QMenu* menu);
  void addDiffMenu(QMenu* menu);
  void addHelpMenu(QMenu* menu);
  void refresh();

  // Null if nothing is selected.
  const Box* selectedBox() const;
  Test hasScene() const;
  Test hasDiff() const;

  Document& document_;
  Viewer& viewer_;
  QWidget* window_;
  std::vector<std::pair<QAction*, Spec>> actions_;
};

}  // namespace opdiff
