#include <QtGui/QKeyEvent>
#include <QtWidgets/QLabel>
#include <QtWidgets/QLineEdit>
#include <QtWidgets/QMenu>
#include <QtWidgets/QToolBar>
#include <QtWidgets/QToolButton>

#include "app/ui/return_key.h"
#include "app/ui/text.h"
#include "app/ui/window_parts.h"

namespace opdiff {
namespace {

class SearchField : public QLineEdit {
 public:
  SearchField(Finder& finder, QAction* action, QMainWindow* window)
      : QLineEdit(window), finder_(finder), window_(window) {
    setAccessibleName(tr("Search"));
    setPlaceholderText(tr("Search name, op:, type:, attr:"));
    setToolTip(action->toolTip());
    setAcceptDrops(false);
    setMinimumWidth(120);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setEnabled(false);
    connect(action, &QAction::enabledChanged, this, &QWidget::setEnabled);
    connect(action, &QAction::triggered, this, [this] {
      setFocus();
      selectAll();
    });
    connect(this, &QLineEdit::textEdited, &finder, &Finder::setQuery);
    connect(&finder, &Finder::queryChanged, this, [this] {
      if (text() != finder_.query()) setText(finder_.query());
    });
  }

 protected:
  bool event(QEvent* event) override { return claimReturnKey(*event) || QLineEdit::event(event); }

  void keyPressEvent(QKeyEvent* event) override {
    const int key = event->key();
    if (key == Qt::Key_Down || key == Qt::Key_Up) {
      finder_.step(key == Qt::Key_Down ? 1 : -1);
      hasStepped_ = true;
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Escape) {
      if (key == Qt::Key_Escape) finder_.setQuery({});
      if (key != Qt::Key_Escape && !hasStepped_) finder_.step(1);
      hasStepped_ = false;
      window_->centralWidget()->setFocus();
    } else {
      hasStepped_ = false;
      QLineEdit::keyPressEvent(event);
    }
  }

 private:
  Finder& finder_;
  QMainWindow* window_;
  // Return then keeps the match that the arrows led to.
  bool hasStepped_ = false;
};

QString matchText(const DiffOptions& options) {
  if (options.identity) return tr("Identity check");
  const std::size_t byHand = options.pinned.size() + options.broken.size();
  return tr("Match: ") + kMatchWords[static_cast<int>(options.match)] +
         (byHand > 0 ? QString(" + %1").arg(byHand) : "");
}

QString ignoreText(const DiffOptions& options) {
  std::size_t noise = 0;
  std::size_t all = options.ignoredAttributes.size();
  for (const Aspect aspect : kNoise) noise += options.ignored.contains(aspect) ? 1 : 0;
  for (std::size_t i = 0; i < kAspectCount; ++i) all += options.ignored.contains(static_cast<Aspect>(i)) ? 1 : 0;
  if (all == 0) return tr("Ignore: nothing");
  if (noise < kNoise.size()) return tr("Ignore: ") + plainText(counted(all, "kind"));
  return tr("Ignore: noise") + (all > noise ? QString(" + %1").arg(all - noise) : "");
}

QToolButton* addMenuButton(QToolBar* bar, QMenu* menu) {
  auto* button = new QToolButton(bar);
  button->setAccessibleName(menu->title());
  button->setPopupMode(QToolButton::InstantPopup);
  button->setMenu(menu);
  bar->addWidget(button);
  return button;
}

void addChangeCounter(QToolBar* bar, Workspace& workspace) {
  auto* counter = new QLabel(bar);
  counter->setObjectName("changeCounter");
  counter->setMinimumWidth(110);
  bar->addWidget(counter);
  QObject::connect(&workspace, &Workspace::viewChanged, counter, [counter, &viewer = workspace.viewer] {
    const auto total = std::ssize(viewer.loaded().changes);
    const std::optional<std::size_t> index = viewer.loaded().changeIndexOf(viewer.state().selection.node);
    const std::string text = index        ? withCommas(*index + 1) + " of " + withCommas(total)
                             : total == 0 ? "no node changed"
                                          : counted(total, "change");
    counter->setText(viewer.viewed().diff ? plainText(text) : QString());
  });
}

void addDiffButtons(QToolBar* bar, Workspace& workspace, const Actions& actions) {
  QToolButton* match = addMenuButton(bar, actions.menu("match"));
  QToolButton* ignore = addMenuButton(bar, actions.menu("ignore"));
  const auto refresh = [&document = workspace.document, match, ignore] {
    const bool isOpen = !document.loaded().viewed.isEmpty();
    match->setText(matchText(document.options()));
    match->setEnabled(isOpen);
    ignore->setText(ignoreText(document.options()));
    ignore->setEnabled(isOpen && !document.options().identity);
  };
  QObject::connect(&workspace, &Workspace::documentChanged, bar, refresh);
  refresh();
}

}  // namespace

void addToolBarTo(QMainWindow* window, Workspace& workspace, const Actions& actions) {
  QToolBar* bar = window->addToolBar(tr("Tools"));
  bar->setObjectName("tools");
  bar->setMovable(false);
  const auto addButton = [&](const char* id, const QString& text) {
    actions[id]->setIconText(text);
    bar->addAction(actions[id]);
    bar->widgetForAction(actions[id])->setAccessibleName(actions[id]->text());
  };
  addButton("open", tr("Open…"));
  addButton("export", tr("Export…"));
  bar->addSeparator();
  addButton("two-panes", tr("Two panes"));
  addButton("overlay", tr("Overlay"));
  bar->addSeparator();
  addButton("changes", tr("Changes"));
  addButton("all", tr("All"));
  bar->addSeparator();
  addButton("control-edges", tr("Control edges"));
  addButton("ports", tr("Ports"));
  bar->addSeparator();
  addButton("previous-change", "↑");
  addButton("next-change", "↓");
  addChangeCounter(bar, workspace);
  addDiffButtons(bar, workspace, actions);
  bar->addSeparator();
  bar->addWidget(new SearchField(workspace.finder, actions["search"], window));
  // A single graph has no changes, and the same view folds it by scope.
  QObject::connect(&workspace, &Workspace::documentChanged, bar, [&workspace, changes = actions["changes"]] {
    changes->setIconText(workspace.viewer.viewed().diff ? tr("Changes") : tr("Folded"));
  });
}

}  // namespace opdiff
