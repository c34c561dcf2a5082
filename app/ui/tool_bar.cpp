#include "app/ui/tool_bar.h"

#include <QtWidgets/QAbstractItemView>
#include <QtWidgets/QComboBox>
#include <QtWidgets/QLabel>
#include <QtWidgets/QListView>

#include "core/base/text.h"

namespace opdiff {
namespace {

QString textOf(const GraphEntry& entry) {
  std::string text = entry.name + "  ·  " + counted(entry.nodes, "node");
  if (entry.changes > 0) text += ", " + counted(entry.changes, "change");
  return QString::fromStdString(text);
}

}  // namespace

ToolBar::ToolBar(Document& document, Viewer& viewer, const Actions& actions, QWidget* parent)
    : QToolBar(tr("Tools"), parent) {
  setMovable(false);
  toggleViewAction()->setVisible(false);
  addButton(actions.open, tr("Open…"));
  addButton(actions.exportPicture, tr("Export…"));
  addButton(actions.swapSides, tr("Swap"));
  addSeparator();
  addButton(actions.showChanges, tr("Changes"));
  addButton(actions.showAll, tr("All"));
  addButton(actions.fit, tr("Fit"));
  addSeparator();
  addButton(actions.previousChange, "↑");
  addButton(actions.nextChange, "↓");
  addChangeCounter(viewer);
  addButton(actions.back, "←");
  addGraphChooser(document, viewer);
  addSeparator();
  addButton(actions.controlEdges, tr("Control edges"));
  addButton(actions.ports, tr("Ports"));
  addButton(actions.identity, tr("Identity check"));
  // A single graph has no changes, and the same view folds it by scope.
  connect(&document, &Document::changed, this, [&document, changes = actions.showChanges] {
    changes->setIconText(document.contents().subject.diff ? tr("Changes") : tr("Folded"));
  });
}

void ToolBar::addButton(QAction* action, const QString& text) {
  action->setIconText(text);
  addAction(action);
  widgetForAction(action)->setAccessibleName(action->text());
}

void ToolBar::addChangeCounter(Viewer& viewer) {
  auto* counter = new QLabel(this);
  counter->setObjectName("changeCounter");
  counter->setMinimumWidth(130);
  addWidget(counter);
  connect(&viewer, &Viewer::stateChanged, counter, [counter, &viewer] {
    const auto total = std::ssize(viewer.contents().changes);
    const std::optional<std::size_t> index = viewer.changeIndex();
    const std::string text =
        index ? "change " + withCommas(*index + 1) + " of " + withCommas(total) : counted(total, "change");
    counter->setText(viewer.contents().subject.diff ? QString::fromStdString(text) : QString());
  });
}

void ToolBar::addGraphChooser(Document& document, Viewer& viewer) {
  auto* chooser = new QComboBox(this);
  chooser->setAccessibleName(tr("Graph"));
  chooser->setPlaceholderText(tr("Graph"));
  chooser->setFocusPolicy(Qt::TabFocus);
  chooser->setMaxVisibleItems(24);
  // An optimised module has thousands of graphs, too many to measure.
  chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  chooser->setMinimumContentsLength(16);
  chooser->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  auto* list = new QListView(chooser);
  list->setUniformItemSizes(true);
  list->setMinimumWidth(480);
  list->setTextElideMode(Qt::ElideMiddle);
  chooser->setView(list);
  chooser->setEnabled(false);
  addWidget(chooser);

  const auto follow = [chooser, &viewer] {
    const std::vector<GraphEntry>& graphs = viewer.contents().graphs;
    const auto found = std::ranges::find(graphs, viewer.state().view.graphs, &GraphEntry::graphs);
    chooser->setCurrentIndex(found == graphs.end() ? -1 : static_cast<int>(found - graphs.begin()));
  };
  connect(&viewer, &Viewer::stateChanged, chooser, follow);
  connect(&document, &Document::changed, chooser, [chooser, follow, &document] {
    QStringList texts;
    for (const GraphEntry& entry : document.contents().graphs) texts << textOf(entry);
    chooser->clear();
    chooser->addItems(texts);
    chooser->setEnabled(true);
    follow();
  });
  connect(chooser, &QComboBox::activated, &viewer,
          [&viewer](int index) { viewer.showGraphs(viewer.contents().graphs[index].graphs); });
}

}  // namespace opdiff
