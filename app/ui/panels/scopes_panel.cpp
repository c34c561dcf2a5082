#include "app/ui/panels/scopes_panel.h"

#include "app/ui/text.h"
#include "app/ui/widget_makers.h"

namespace opdiff {
namespace {

constexpr std::size_t kFirstScopeRows = 18;

std::string pathOfRow(const PartRows& rows, PartRowId id) {
  std::string path;
  for (; id != kWholeModel; id = rows[id].parent) path += rows[id].title + '\n';
  return path;
}

std::int64_t latestAmountOf(const SidedCost& cost) {
  const std::optional<Figure>& figure = cost.figures[cost.figures[kAfter] ? kAfter : kBefore];
  return figure ? figure->amount : 0;
}

}  // namespace

ScopesPanel::ScopesPanel(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      workspace_(workspace),
      viewer_(workspace.viewer),
      measures_(quietChooser(tr("Measure of the scopes"), this)) {
  const auto childCount = [this](const RowPlace& place) {
    return static_cast<int>((*rows_)[idAt(place)].children.size());
  };
  list_ = new RowList(
      tr("Scopes"), workspace.preferences,
      {[this](const RowPlace& place) { return rowOf(idAt(place)); },
       [this](const RowPlace& place) { choose(idAt(place)); }, childCount, [](const RowPlace&) { return true; }},
      this);
  setFocusProxy(list_);
  auto* header = new QHBoxLayout;
  header->setContentsMargins(8, 2, 4, 2);
  header->addStretch(1);
  header->addWidget(measures_);
  tightLayout(this, {{list_}})->insertLayout(0, header);

  connect(measures_, &QComboBox::activated, this, [this] {
    chosen_ = measures_->currentData().toInt();
    measure();
  });
  connect(&workspace.overview, &Overview::partsChanged, this, &ScopesPanel::followParts);
  connect(&workspace, &Workspace::costsChanged, this, &ScopesPanel::listMeasures);
  connect(&workspace, &Workspace::viewChanged, this, &ScopesPanel::followSelection);
}

void ScopesPanel::showEvent(QShowEvent* /*event*/) { followSelection(); }

void ScopesPanel::followParts() {
  const std::shared_ptr<const PartRows>& rows = workspace_.overview.parts().rows;
  if (rows == rows_) return listMeasures();
  if (rows_) {
    openPaths_.clear();
    for (const RowPlace& place : list_->openRows()) openPaths_.insert(pathOfRow(*rows_, idAt(place)));
  }
  list_->setCount(0);
  rows_ = rows;
  listMeasures();
  if (!rows_) return;
  list_->setCount(1);
  openFirstRows();
  followed_ = {};
  followSelection();
}

void ScopesPanel::openFirstRows() {
  const bool carriesOver = viewer_.loaded().mapping && !openPaths_.empty();
  const std::vector<bool> telling = viewer_.viewed().outline->openedWithin(kFirstScopeRows);
  for (std::vector<PartRowId> work{kWholeModel}; !work.empty();) {
    const PartRowId id = work.back();
    work.pop_back();
    list_->open(placeOf(id));
    std::ranges::copy_if((*rows_)[id].children, std::back_inserter(work), [&](PartRowId child) {
      return carriesOver ? openPaths_.contains(pathOfRow(*rows_, child)) : child < telling.size() && telling[child];
    });
  }
}

void ScopesPanel::listMeasures() {
  measures_->clear();
  measures_->setVisible(rows_ != nullptr);
  if (!rows_) return;
  if (viewer_.viewed().diff) measures_->addItem(tr("Changes"), static_cast<int>(kChanges));
  measures_->addItem(tr("Nodes"), static_cast<int>(kNodes));
  for (const auto& [metric, costs] : workspace_.overview.parts().costs) {
    QString title = plainText(titleOf(metric));
    if (costs[kWholeModel].growth()) {
      title = tr("Change in %1").arg(title);
    } else if (viewer_.viewed().isPair()) {
      title += costs[kWholeModel].figures[kAfter] ? tr(" after") : tr(" before");
    }
    title[0] = title[0].toUpper();
    measures_->addItem(title, static_cast<int>(metric));
  }
  // Inputs that record their costs were opened for them, unless only one side of a pair does.
  const auto& costs = workspace_.overview.parts().costs;
  const auto leading = costs.find(workspace_.costing.metric());
  const bool costsLead = workspace_.costing.areRecorded() && leading != costs.end() &&
                         (!viewer_.viewed().isPair() || leading->second[kWholeModel].growth().value_or(0) != 0);
  const int wanted = chosen_.value_or(costsLead ? static_cast<int>(leading->first) : static_cast<int>(kChanges));
  measures_->setCurrentIndex(std::max(0, measures_->findData(wanted)));
  measure();
}

void ScopesPanel::measure() {
  const int measure = measures_->currentData().toInt();
  const std::vector<SidedCost>* costs =
      measure < 0 ? nullptr : &workspace_.overview.parts().costs.at(static_cast<Metric>(measure));
  areGrowths_ = costs != nullptr && (*costs)[kWholeModel].growth();
  amounts_.clear();
  largest_ = 1;
  for (PartRowId id = 0; id < rows_->size(); ++id) {
    if (costs == nullptr) {
      amounts_.push_back(measure == kChanges ? (*rows_)[id].changes : (*rows_)[id].nodes);
    } else {
      amounts_.push_back(areGrowths_ ? (*costs)[id].growth().value_or(0) : latestAmountOf((*costs)[id]));
    }
    largest_ = std::max(largest_, std::abs(amounts_.back()));
  }
  // The amounts decide where the titles wrap.
  list_->doItemsLayout();
}

// Only while it is on show, and only when the selection moves, so that it opens no more rows than the user has seen
// selected.
void ScopesPanel::followSelection() {
  const Selection& selection = viewer_.state().selection;
  if (!rows_ || !isVisible() || std::exchange(followed_, selection) == selection) return;
  const std::optional<PartRowId> id = selection.node ? rows_->rowOf(*selection.node) : viewer_.selectedPart();
  if (id || list_->current() != RowPlace{0}) list_->setCurrent(id ? std::optional(placeOf(*id)) : std::nullopt);
}

PartRowId ScopesPanel::idAt(const RowPlace& place) const {
  PartRowId id = kWholeModel;
  for (const int child : std::span(place).subspan(1)) id = (*rows_)[id].children[child];
  return id;
}

RowPlace ScopesPanel::placeOf(PartRowId id) const {
  RowPlace place;
  for (; id != kWholeModel; id = (*rows_)[id].parent) {
    const std::vector<PartRowId>& siblings = (*rows_)[(*rows_)[id].parent].children;
    place.push_back(static_cast<int>(std::ranges::find(siblings, id) - siblings.begin()));
  }
  place.push_back(0);
  std::ranges::reverse(place);
  return place;
}

Row ScopesPanel::rowOf(PartRowId id) const {
  const PartRow& part = (*rows_)[id];
  const std::int64_t amount = amounts_[id];
  const int measure = measures_->currentData().toInt();
  const auto metric = static_cast<Metric>(std::max(0, measure));
  const std::string text = measure < 0 || amount == 0 ? withCommas(amount)
                           : areGrowths_              ? deltaText(metric, amount)
                                                      : amountText(metric, amount);
  std::string size = counted(part.nodes, "node");
  if (viewer_.viewed().diff) size += ", " + counted(part.changes, "change");
  return {.style = part.node ? Row::Style::kName : Row::Style::kWrapped,
          .title = plainText(part.title),
          .trailing = plainText(text),
          .dot = false,
          .toolTip = (plainText(part.title) + "\n" + plainText(size) + "\n" + plainText(part.contents)).trimmed(),
          .gauge = static_cast<double>(amount) / static_cast<double>(largest_),
          .aside = part.node ? plainText(part.contents) : QString()};
}

void ScopesPanel::choose(PartRowId id) {
  const std::optional<NodeRef>& node = (*rows_)[id].node;
  node ? workspace_.navigator.goTo(*node) : workspace_.navigator.showPart(id);
}

}  // namespace opdiff
