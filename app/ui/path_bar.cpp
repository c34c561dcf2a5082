#include "app/ui/path_bar.h"

#include <absl/strings/str_join.h>

#include <QtCore/QAbstractListModel>
#include <QtWidgets/QListView>
#include <QtWidgets/QToolButton>

#include "app/ui/text.h"
#include "app/ui/widget_makers.h"

namespace opdiff {
namespace {

// A longer path shows its first crumb and its last ones.
constexpr std::size_t kMostCrumbs = 4;
constexpr std::size_t kLongestName = 22;
constexpr std::size_t kLongestRewrite = 36;

// An optimised module has thousands of graphs, so their texts are made as they are shown.
class GraphModel : public QAbstractListModel {
 public:
  using QAbstractListModel::QAbstractListModel;

  const std::vector<GraphEntry>& graphs() const { return graphs_; }
  void setGraphs(const std::vector<GraphEntry>& graphs) {
    beginResetModel();
    graphs_ = graphs;
    endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(graphs_.size());
  }
  QVariant data(const QModelIndex& index, int role) const override {
    if ((role != Qt::DisplayRole && role != Qt::ToolTipRole) || !index.isValid()) return {};
    const GraphEntry& entry = graphs_[index.row()];
    if (role == Qt::ToolTipRole) return toolTipText(plainText(entry.writtenName));
    const std::string changes = entry.changes > 0 ? ", " + counted(entry.changes, "change") : "";
    return QString::fromStdString(entry.name + "  ·  " + counted(entry.nodes, "node") + changes);
  }

 private:
  std::vector<GraphEntry> graphs_;
};

QString shortName(const ViewedModules& viewed, NodeRef node) {
  const QString name = plainText(viewed.node(node).name.view());
  return std::cmp_greater(name.size(), kLongestName) ? "…" + name.right(kLongestName - 1) : name;
}

QString focusText(const ViewedModules& viewed, const ViewOptions& view) {
  const QString name = shortName(viewed, *view.focus);
  if (view.pathEnd) return QObject::tr("Paths: %1 ↔ %2").arg(name, shortName(viewed, *view.pathEnd));
  constexpr std::array kWords{"Around", "Inputs of", "Users of"};
  return QString("%1 %2, %3")
      .arg(kWords[static_cast<int>(view.direction)], name, plainText(counted(view.radius, "edge")));
}

}  // namespace

PathBar::PathBar(Workspace& workspace, const Actions& actions, QWidget* parent)
    : QFrame(parent), workspace_(workspace), viewer_(workspace.viewer), layout_(new QHBoxLayout(this)) {
  setObjectName("bar");
  // Long names must not widen the window.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  layout_->setContentsMargins(4, 3, 4, 3);
  layout_->setSpacing(2);
  addButton(actions["back"], "←");
  addButton(actions["forward"], "→");
  for (std::size_t i = 0; i < kMostCrumbs; ++i) {
    auto* crumb = crumbs_.emplace_back(new QToolButton(this));
    crumb->setObjectName("crumb");
    crumb->hide();
    layout_->addWidget(crumb);
    connect(crumb, &QToolButton::clicked, this,
            [this, crumb] { workspace_.navigator.returnTo(crumb->property("caller").toULongLong()); });
  }
  addGraphChooser(actions["choose-graph"]);
  layout_->addStretch(1);
  addRewriteChip();
  addChips(actions);
  addButton(actions["fit"], tr("Fit"));
  connect(&workspace, &Workspace::viewChanged, this, &PathBar::showCrumbs);
  connect(&workspace, &Workspace::viewChanged, this, &PathBar::showGraph);
  connect(&workspace, &Workspace::viewChanged, this, &PathBar::showRewrite);
}

QToolButton* PathBar::addButton(QAction* action, const QString& text) {
  auto* button = new QToolButton(this);
  button->setText(text);
  button->setAccessibleName(action->text());
  button->setToolTip(action->toolTip());
  button->setEnabled(action->isEnabled());
  button->setFocusPolicy(Qt::TabFocus);
  connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
  connect(button, &QToolButton::clicked, action, &QAction::trigger);
  layout_->addWidget(button);
  return button;
}

void PathBar::addGraphChooser(QAction* opener) {
  chooser_ = makeChooser(tr("Graph"), this);
  chooser_->setToolTip(opener->toolTip());
  chooser_->setPlaceholderText(tr("Graph"));
  chooser_->setMaxVisibleItems(24);
  chooser_->setMinimumContentsLength(8);
  chooser_->setModel(new GraphModel(chooser_));
  auto* list = new QListView(chooser_);
  list->setUniformItemSizes(true);
  list->setMinimumWidth(520);
  list->setTextElideMode(Qt::ElideMiddle);
  chooser_->setView(list);
  layout_->addWidget(chooser_, 100);
  connect(opener, &QAction::triggered, chooser_, &QComboBox::showPopup);
  connect(chooser_, &QComboBox::activated, this, [this](int index) {
    const Sided<GraphId> graphs = viewer_.loaded().graphs[index].graphs;
    const ViewOptions& view = viewer_.state().view;
    if (graphs != view.graphs || view.coverage == Coverage::kMap) workspace_.navigator.showGraphs(graphs);
  });
}

void PathBar::showGraph() {
  auto* model = static_cast<GraphModel*>(chooser_->model());
  const std::vector<GraphEntry>& graphs = viewer_.loaded().graphs;
  if (model->graphs() != graphs) model->setGraphs(graphs);
  const auto found = std::ranges::find(graphs, viewer_.state().view.graphs, &GraphEntry::graphs);
  chooser_->setCurrentIndex(found == graphs.end() ? -1 : static_cast<int>(found - graphs.begin()));
  chooser_->setToolTip(found == graphs.end() ? QString() : toolTipText(plainText(found->writtenName)));
  chooser_->setMaximumWidth(std::max(120, chooser_->fontMetrics().horizontalAdvance(chooser_->currentText()) + 48));
}

void PathBar::showCrumbs() {
  const std::vector<NodeRef>& path = viewer_.state().callPath;
  const ViewedModules& viewed = viewer_.viewed();
  const std::size_t skipped = path.size() - std::min(path.size(), kMostCrumbs);
  for (std::size_t i = 0; i < kMostCrumbs; ++i) {
    crumbs_[i]->setVisible(i < path.size());
    if (i >= path.size()) continue;
    const std::size_t index = i == 0 ? 0 : i + skipped;
    const Node& caller = viewed.node(path[index]);
    const std::string_view graph = viewed.module(path[index].side).graph(caller.graph).shownName().view();
    crumbs_[i]->setProperty("caller", static_cast<qulonglong>(index));
    crumbs_[i]->setText(buttonText(plainText(graph, kLongestName)) + (i == 0 && skipped > 0 ? "  ›  …  ›" : "  ›"));
    crumbs_[i]->setAccessibleName(tr("Up to %1 in %2").arg(plainText(caller.name.view()), plainText(graph)));
    crumbs_[i]->setToolTip(toolTipText(crumbs_[i]->accessibleName()));
  }
}

void PathBar::addRewriteChip() {
  rewrite_ = new QToolButton(this);
  rewrite_->setObjectName("chip");
  rewrite_->setAccessibleName(tr("Leave the rewrite"));
  rewrite_->setFocusPolicy(Qt::TabFocus);
  rewrite_->hide();
  layout_->addWidget(rewrite_);
  connect(rewrite_, &QToolButton::clicked, this, [this] { workspace_.navigator.leaveRewrite(); });
}

// Its title takes the room that the others leave.
void PathBar::showRewrite() {
  const std::optional<PatchRef>& patch = viewer_.state().selection.patch;
  rewrite_->setVisible(patch.has_value());
  if (!patch) return;
  const Rewrite& rewrite = viewer_.viewed().diff->rewrites()[patch->rewrite];
  const QString place = plainText(withCommas(patch->patch + 1) + " of " + withCommas(std::ssize(rewrite.patches)));
  rewrite_->setText(place + ":   ×");
  layout_->invalidate();
  const QString title = rewrite_->fontMetrics().elidedText(plainText(rewrite.title, kLongestRewrite), Qt::ElideRight,
                                                           width() - layout_->sizeHint().width());
  rewrite_->setText(place + (title.size() > 1 ? ": " + buttonText(title) : "") + "  ×");
  rewrite_->setToolTip(
      toolTipText(plainText(rewrite.title) + "\n" +
                  tr("N and P go to its other instances. Click to step through all changes instead.")));
}

void PathBar::resizeEvent(QResizeEvent* /*event*/) { showRewrite(); }

void PathBar::addChips(const Actions& actions) {
  QToolButton* marked = addButton(actions["unmark"], {});
  QToolButton* hidden = addButton(actions["show-ops"], {});
  QToolButton* focus = addButton(actions["leave-focus"], {});
  QToolButton* shrink = addButton(actions["shrink"], "−");
  QToolButton* grow = addButton(actions["grow"], "+");
  for (QToolButton* chip : {marked, hidden, focus, shrink, grow}) chip->setObjectName("chip");
  marked->setToolTip(tr("Select another node, then press R for the paths or J to pair them. Click to unmark."));
  connect(&workspace_, &Workspace::viewChanged, this, [=, this] {
    const ViewState& state = viewer_.state();
    const auto show = [](QToolButton* chip, const QString& text) {
      chip->setVisible(!text.isEmpty());
      chip->setText(buttonText(text) + "  ×");
    };
    show(marked, state.marked ? tr("Marked: ") + shortName(viewer_.viewed(), *state.marked) : QString());
    const std::string ops = absl::StrJoin(state.view.hiddenOps, ", ");
    show(hidden, state.view.hiddenOps.empty() ? QString() : tr("Hidden: ") + plainText(ops, kLongestName));
    show(focus, state.view.focus ? focusText(viewer_.viewed(), state.view) : QString());
    for (QToolButton* step : {shrink, grow}) step->setVisible(state.view.focus && !state.view.pathEnd);
  });
}

}  // namespace opdiff
