#include "app/ui/panels/search_panel.h"

#include "app/ui/text.h"
#include "app/ui/widget_makers.h"
#include "core/view/label.h"

namespace opdiff {
namespace {

constexpr int kFewMatches = 4;
constexpr const char* kHelp =
    "Press Ctrl+F and type. Every word must hold.\n\n"
    "conv1 – in the name, the op or its target\n"
    "model.py:28 – from that source line\n"
    "mlp/dot_general – in the op_name\n"
    "/^add\\.\\d+$/ – a regular expression\n"
    "op:dot, op:=add – part of the op, or all\n"
    "type:bf16 – in a result's type\n"
    "attr:padding=same – an attribute\n"
    "status:removed – also changed, added, same\n"
    "graph:fused – in the graph's name\n"
    "-op:copy – must not hold";

QLabel* countLabel(const QString& name, QWidget* parent) {
  QLabel* label = hintLabel(name, parent);
  label->setContentsMargins(12, 6, 12, 4);
  return label;
}

}  // namespace

SearchPanel::SearchPanel(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      viewer_(workspace.viewer),
      finder_(workspace.finder),
      dump_(workspace.dump),
      count_(countLabel(tr("Number of matches"), this)),
      dumpCount_(countLabel(tr("Number of names in the dump"), this)) {
  nodes_ = new RowList(
      tr("Matches"), workspace.preferences,
      {[this](const RowPlace& place) { return nodeRow(place.front()); },
       [this, &workspace](const RowPlace& place) { workspace.navigator.goTo(finder_.nodes()[place.front()]); }},
      this);
  const auto hitRow = [this](const RowPlace& place) {
    const Finder::DumpHit& hit = finder_.dumpHits()[place.front()];
    Row row{.style = Row::Style::kName,
            .title = plainText(hit.hit.name),
            .trailing = plainText(hit.hit.op),
            .detail = plainText(hit.description)};
    row.toolTip = row.title + "\n" + *row.detail;
    return row;
  };
  dumpHits_ = new RowList(
      tr("Names in the dump"), workspace.preferences,
      {hitRow, [this](const RowPlace& place) { finder_.goTo(Finder::DumpHit(finder_.dumpHits()[place.front()])); }},
      this);
  tightLayout(this, {{count_}, {nodes_, 1}, {dumpCount_}, {dumpHits_, 1}});
  for (RowList* list : {nodes_, dumpHits_}) list->setUniformRowHeights(true);
  connect(&finder_, &Finder::found, this, &SearchPanel::refresh);
  connect(&workspace, &Workspace::viewChanged, this, &SearchPanel::followSelection);
  refresh();
}

void SearchPanel::refresh() {
  const bool hasQuery = !finder_.query().trimmed().isEmpty();
  const auto matches = std::ssize(finder_.nodes());
  const auto hits = std::ssize(finder_.dumpHits());
  const bool showsDump = hits > 0 || finder_.isSearchingDump();
  const char* scope = !dump_.isOpen() ? ""
                      : showsDump || matches > 0
                          ? " in this pass"
                          : " in this pass. The other passes are searched for one name or source line only.";
  count_->setVisible(hasQuery);
  if (!finder_.isSearching()) {
    count_->setText(finder_.problem().isEmpty() ? plainText(counted(matches, "match", "matches") + scope)
                                                : finder_.problem());
  }
  nodes_->setPlaceholder(hasQuery ? QString() : tr(kHelp));
  nodes_->setCount(static_cast<int>(matches));
  nodes_->setVisible(matches > 0 || !showsDump);
  // A few matches leave the room to the dump's.
  nodes_->setMaximumHeight(showsDump && matches > 0 && matches < kFewMatches
                               ? static_cast<int>(matches) * nodes_->sizeHintForRow(0) + 4
                               : QWIDGETSIZE_MAX);
  dumpCount_->setVisible(showsDump);
  dumpCount_->setText(
      plainText(counted(hits, "name") + " in the whole dump" + (finder_.isSearchingDump() ? ", searching…" : "")));
  dumpHits_->setVisible(showsDump);
  dumpHits_->setCount(static_cast<int>(hits), true);
}

void SearchPanel::followSelection() {
  const std::optional<int> index = finder_.selectedIndex();
  nodes_->setCurrent(index ? std::optional(RowPlace{*index}) : std::nullopt);
}

Row SearchPanel::nodeRow(int index) const {
  const ViewedModules& viewed = viewer_.viewed();
  const NodeRef ref = finder_.nodes()[index];
  const Module& module = viewed.module(ref.side);
  const Node& node = viewed.node(ref);
  std::string detail = node.op.str() + "  " + describeTypes(module.types(ref.node));
  if (node.graph != module.entry()) detail += "  in " + module.graph(node.graph).shownName().str();
  Row row{.style = Row::Style::kName, .title = plainText(node.name.view()), .detail = plainText(detail)};
  row.toolTip = row.title + "\n" + *row.detail;
  row.status = viewed.status(ref);
  return row;
}

}  // namespace opdiff
