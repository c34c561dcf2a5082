// Everything that the menus, the buttons and the keys can do, kept enabled and checked as the state says.
#pragma once

#include <QtGui/QAction>
#include <functional>
#include <vector>

#include "app/state/workspace.h"

class QMenu;
class QMenuBar;

namespace opdiff {

class Actions : public QObject {
 public:
  using Test = std::function<bool()>;

  struct Spec {
    // Its object name, by which buttons find it.
    QString id;
    QString text;
    QStringList keys;
    // May be empty, if a widget listens to it instead.
    std::function<void()> run;
    Test isEnabled;
    // Makes it a switch.
    Test isChecked;
  };

  // Fills `menuBar`.
  Actions(Workspace& workspace, QMenuBar* menuBar);

  QAction* add(QMenu* menu, Spec spec);
  // What runs an edit of the view.
  std::function<void()> editing(ViewEdit edit) const;
  // There must be one.
  QAction* operator[](const QString& id) const { return findChild<QAction*>(id); }
  // Those whose ids start so, in order.
  QList<QAction*> startingWith(const QString& prefix) const;
  // A menu by its object name.
  QMenu* menu(const QString& id) const;

  // Tests that many share.
  const Test isOpen = [this] { return !workspace_.viewer.viewed().isEmpty(); };
  const Test hasScene = [this] { return workspace_.viewer.scene() != nullptr; };
  const Test showsPanes = [this] { return isOpen() && !workspace_.viewer.showsSummary(); };
  const Test showsScene = [this] { return hasScene() && showsPanes(); };
  const Test hasDiff = [this] { return workspace_.viewer.viewed().diff != nullptr; };
  // The scene is of the graphs that are open, and so is the summary if that is on show.
  const Test canExport = [this] {
    const Viewer& viewer = workspace_.viewer;
    return viewer.isCurrent() &&
           (!viewer.showsSummary() || (viewer.isUpToDate() && workspace_.overview.isSummaryCurrent()));
  };
  const Test hasNode = [this] { return workspace_.viewer.state().selection.node.has_value(); };

 private:
  void refresh();

  Workspace& workspace_;
  std::vector<std::pair<QAction*, Spec>> actions_;
};

// For the menus, which are filled outside any QObject.
inline QString tr(const char* text) { return QObject::tr(text); }

// One for each menu, each in a file of its own.
void fillFileMenu(QMenu* menu, Workspace& workspace, Actions& actions);
void fillEditMenu(QMenu* menu, Workspace& workspace, Actions& actions);
void fillViewMenu(QMenu* menu, Workspace& workspace, Actions& actions);
void fillGoMenu(QMenu* menu, Workspace& workspace, Actions& actions);
void fillNodeMenu(QMenu* menu, Workspace& workspace, Actions& actions);
void fillDiffMenu(QMenu* menu, Workspace& workspace, Actions& actions);
void fillHelpMenu(QMenu* menu, Workspace& workspace, Actions& actions);

// The window whose menu bar holds `menu`, for dialogs to stand on.
QWidget* windowOf(QMenu* menu);

}  // namespace opdiff
