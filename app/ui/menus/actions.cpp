#include "app/ui/menus/actions.h"

#include <QtWidgets/QMenuBar>

namespace opdiff {

Actions::Actions(Workspace& workspace, QMenuBar* menuBar) : QObject(menuBar), workspace_(workspace) {
  for (const auto& [title, fill] : {std::pair{tr("&File"), &fillFileMenu},
                                    {tr("&Edit"), &fillEditMenu},
                                    {tr("&View"), &fillViewMenu},
                                    {tr("&Go"), &fillGoMenu},
                                    {tr("&Node"), &fillNodeMenu},
                                    {tr("&Diff"), &fillDiffMenu},
                                    {tr("&Help"), &fillHelpMenu}}) {
    fill(menuBar->addMenu(title), workspace, *this);
  }
  for (const auto signal : {&Workspace::viewChanged, &Workspace::sceneChanged, &Workspace::panelsFilled,
                            &Workspace::summariesChanged, &Workspace::shownCostsChanged}) {
    connect(&workspace, signal, this, &Actions::refresh);
  }
  connect(&workspace.finder, &Finder::queryChanged, this, &Actions::refresh);
  connect(&workspace.overview, &Overview::summaryChanged, this, &Actions::refresh);
  connect(&workspace.preferences, &Preferences::changed, this, &Actions::refresh);
  connect(&workspace.exportJob, &Job::progressed, this, &Actions::refresh);
  connect(&workspace.document.job(), &Job::progressed, this, &Actions::refresh, Qt::QueuedConnection);
  refresh();
}

QAction* Actions::add(QMenu* menu, Spec spec) {
  auto* action = new QAction(spec.text, this);
  menu->addAction(action);
  action->setObjectName(spec.id);
  QList<QKeySequence> keys;
  for (const QString& key : spec.keys) keys << QKeySequence(key);
  action->setShortcuts(keys);
  action->setCheckable(static_cast<bool>(spec.isChecked));
  action->setToolTip(spec.text + " (" + keys.front().toString(QKeySequence::NativeText) + ")");
  connect(action, &QAction::triggered, this, [this, run = spec.run] {
    if (run) run();
    refresh();
  });
  actions_.emplace_back(action, std::move(spec));
  return action;
}

std::function<void()> Actions::editing(ViewEdit edit) const {
  return [this, edit = std::move(edit)] { workspace_.viewer.edit(edit); };
}

QList<QAction*> Actions::startingWith(const QString& prefix) const {
  QList<QAction*> found;
  for (const auto& [action, spec] : actions_) {
    if (spec.id.startsWith(prefix)) found << action;
  }
  return found;
}

QMenu* Actions::menu(const QString& id) const { return parent()->findChild<QMenu*>(id); }

void Actions::refresh() {
  for (const auto& [action, spec] : actions_) {
    action->setEnabled(!spec.isEnabled || spec.isEnabled());
    if (spec.isChecked) action->setChecked(spec.isChecked());
  }
}

QWidget* windowOf(QMenu* menu) { return menu->parentWidget()->window(); }

}  // namespace opdiff
