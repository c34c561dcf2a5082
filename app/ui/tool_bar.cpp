#include <QtGui/QKeyEvent>
#include <QtWidgets/QLabel>
#include <QtWidgets/QLayout>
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
    setObjectName("searchField");
    setAccessibleName(tr("Search"));
    setPlaceholderText(tr("Search name, op:, type:, attr:"));
    setToolTip(action->toolTip());
    setAcceptDrops(false);
    setMinimumWidth(150);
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

// The search field and the views always have room. Other groups give way as the bar narrows, and are in the menus.
class ToolBar : public QToolBar {
 public:
  // The first to give way comes first.
  enum Need : std::uint8_t { kEdges, kMatching, kPanes, kFiles, kIgnoring, kSteps, kAlways };

  using QToolBar::QToolBar;

  // `isOfUse` may be empty.
  void add(QWidget* widget, Need need, Actions::Test isOfUse = {}) {
    items_.push_back({widget, addWidget(widget), need, std::move(isOfUse)});
  }

  void fit() {
    std::array<int, kAlways + 1> widths{};
    const auto isOfUse = [](const Item& item) { return !item.isOfUse || item.isOfUse(); };
    for (const Item& item : items_) {
      const bool stretches = item.widget->sizePolicy().horizontalPolicy() == QSizePolicy::Expanding;
      const int wanted = std::max(item.widget->minimumWidth(), stretches ? 0 : item.widget->sizeHint().width());
      if (isOfUse(item)) widths[item.need] += wanted + layout()->spacing();
    }
    const QMargins margins = layout()->contentsMargins();
    int room = width() - margins.left() - margins.right() - widths[kAlways];
    int least = kAlways;
    for (; least > 0 && widths[least - 1] <= room; --least) room -= widths[least - 1];
    for (const Item& item : items_) item.place->setVisible(item.need >= least && isOfUse(item));
  }

 protected:
  void resizeEvent(QResizeEvent* event) override {
    QToolBar::resizeEvent(event);
    fit();
  }

 private:
  struct Item {
    QWidget* widget = nullptr;
    QAction* place = nullptr;
    Need need = kAlways;
    Actions::Test isOfUse;
  };

  std::vector<Item> items_;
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

QToolButton* makeMenuButton(QMenu* menu, QWidget* parent) {
  auto* button = new QToolButton(parent);
  button->setAccessibleName(menu->title());
  button->setPopupMode(QToolButton::InstantPopup);
  button->setMenu(menu);
  return button;
}

// N also stops where a changed variable is used, though that is no change of its own.
std::string changeCountText(const Viewer& viewer) {
  const std::vector<NodeRef>& stops = viewer.loaded().changes;
  const std::int64_t total =
      std::ranges::count_if(stops, [&](NodeRef node) { return viewer.viewed().status(node) != NodeStatus::kSame; });
  const std::optional<std::size_t> index = viewer.loaded().changeIndexOf(viewer.state().selection.node);
  if (!index) return total == 0 ? "no node changed" : counted(total, "change");
  return withCommas(*index + 1) + " of " + withCommas(std::ssize(stops)) + (total < std::ssize(stops) ? " places" : "");
}

QLabel* makeChangeCounter(Workspace& workspace, QWidget* parent) {
  auto* counter = new QLabel(parent);
  counter->setObjectName("changeCounter");
  counter->setMinimumWidth(110);
  QObject::connect(&workspace, &Workspace::viewChanged, counter, [counter, &viewer = workspace.viewer] {
    counter->setText(viewer.viewed().diff ? plainText(changeCountText(viewer)) : QString());
  });
  return counter;
}

void addDiffButtons(ToolBar* bar, Workspace& workspace, const Actions& actions) {
  QToolButton* match = makeMenuButton(actions.menu("match"), bar);
  QToolButton* ignore = makeMenuButton(actions.menu("ignore"), bar);
  const auto isPair = [&workspace] { return workspace.viewer.viewed().isPair(); };
  bar->add(match, ToolBar::kMatching, isPair);
  bar->add(ignore, ToolBar::kIgnoring, isPair);
  QObject::connect(&workspace, &Workspace::documentChanged, bar, [&document = workspace.document, match, ignore] {
    match->setText(matchText(document.options()));
    ignore->setText(ignoreText(document.options()));
    ignore->setEnabled(!document.options().identity);
  });
}

}  // namespace

void addToolBarTo(QMainWindow* window, Workspace& workspace, const Actions& actions) {
  constexpr int kGroupGap = 6;
  auto* bar = new ToolBar(tr("Tools"), window);
  window->addToolBar(bar);
  bar->setObjectName("tools");
  bar->setMovable(false);
  using Buttons = std::initializer_list<std::pair<const char*, QString>>;
  const auto addGroup = [&](Buttons buttons, ToolBar::Need need, const Actions::Test& isOfUse = {}) {
    auto* group = new QWidget(bar);
    auto* layout = new QHBoxLayout(group);
    layout->setContentsMargins(0, 0, kGroupGap, 0);
    layout->setSpacing(3);
    for (const auto& [id, text] : buttons) {
      auto* button = new QToolButton(group);
      actions[id]->setIconText(text);
      button->setDefaultAction(actions[id]);
      button->setAccessibleName(actions[id]->text());
      button->setFocusPolicy(Qt::NoFocus);
      layout->addWidget(button);
    }
    bar->add(group, need, isOfUse);
  };
  const auto showsPair = [&actions] { return actions.showsPanes() && actions.hasDiff(); };
  addGroup({{"open", tr("Open…")}, {"export", tr("Export…")}}, ToolBar::kFiles);
  addGroup({{"summary", tr("Summary")}, {"map", tr("Map")}, {"changes", tr("Changes")}, {"all", tr("All")}},
           ToolBar::kAlways);
  addGroup({{"previous-change", "↑"}, {"next-change", "↓"}}, ToolBar::kSteps, actions.hasDiff);
  bar->add(makeChangeCounter(workspace, bar), ToolBar::kSteps, actions.hasDiff);
  addDiffButtons(bar, workspace, actions);
  addGroup({{"two-panes", tr("Two panes")}, {"overlay", tr("Overlay")}}, ToolBar::kPanes, showsPair);
  addGroup({{"control-edges", tr("Control edges")}, {"ports", tr("Ports")}}, ToolBar::kEdges, actions.showsPanes);
  bar->add(new SearchField(workspace.finder, actions["search"], window), ToolBar::kAlways);
  // A single graph has no changes, and the same view folds it by scope.
  QObject::connect(&workspace, &Workspace::documentChanged, bar, [&workspace, changes = actions["changes"]] {
    changes->setIconText(workspace.viewer.viewed().diff ? tr("Changes") : tr("Folded"));
  });
  for (const auto signal : {&Workspace::documentChanged, &Workspace::viewChanged})
    QObject::connect(&workspace, signal, bar, &ToolBar::fit);
  bar->fit();
}

}  // namespace opdiff
