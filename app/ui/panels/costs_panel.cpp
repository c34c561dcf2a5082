#include "app/ui/panels/costs_panel.h"

#include <QtWidgets/QToolButton>

#include "app/ui/text.h"
#include "app/ui/widget_makers.h"

namespace opdiff {
namespace {

// Room for a headline of two lines.
constexpr int kPanelHeaderHeight = 38;
constexpr int kColumnTitleHeight = 22;
// Follows the groupings in their chooser.
constexpr int kBuffersItem = kCostGroupings.size();

QWidget* titledColumn(QWidget* title, QWidget* list, QWidget* parent) {
  auto* column = new QWidget(parent);
  auto* head = new QHBoxLayout;
  head->setContentsMargins(8, 0, 4, 0);
  head->addWidget(title);
  head->addStretch(1);
  title->setFixedHeight(kColumnTitleHeight);
  tightLayout(column, {{list, 1}})->insertLayout(0, head);
  // The columns share the room evenly, whatever they hold.
  column->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  return column;
}

}  // namespace

CostsPanel::CostsPanel(Workspace& workspace, QWidget* parent)
    : QWidget(parent), workspace_(workspace), costing_(workspace.costing) {
  makeHeader();
  makeColumns();
  setFocusProxy(metrics_);
  connect(&workspace, &Workspace::costsChanged, this, &CostsPanel::refresh);
  connect(&costing_.studyJob(), &Job::progressed, this, &CostsPanel::refresh, Qt::QueuedConnection);
  connect(&workspace, &Workspace::viewChanged, this, &CostsPanel::followTint);
  connect(&workspace, &Workspace::findingWanted, this, &CostsPanel::showFinding);
  connect(&workspace, &Workspace::peakWanted, this,
          [this](Side side) { choosePlace({side, study_->costs[side]->memory()->peak}); });
  refresh();
}

void CostsPanel::makeHeader() {
  header_ = new QWidget(this);
  header_->setFixedHeight(kPanelHeaderHeight);
  headline_ = new QLabel(header_);
  headline_->setObjectName("costHeadline");
  headline_->setAccessibleName(tr("Headline"));
  headline_->setTextFormat(Qt::PlainText);
  headline_->setWordWrap(true);
  headline_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  headline_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  metrics_ = makeChooser(tr("Metric"), header_);
  metrics_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  metrics_->setMinimumWidth(120);
  tint_ = new QToolButton(header_);
  tint_->setText(tr("Tint"));
  tint_->setAccessibleName(tr("Tint by this metric"));
  tint_->setToolTip(tr("Show each box's amount in the graph"));
  tint_->setCheckable(true);
  tint_->setFocusPolicy(Qt::TabFocus);
  auto* layout = new QHBoxLayout(header_);
  layout->setContentsMargins(12, 4, 8, 2);
  layout->addWidget(headline_, 1);
  layout->addWidget(metrics_);
  layout->addWidget(tint_);
  connect(metrics_, &QComboBox::activated, this, [this](int index) {
    const bool tints = tint_->isChecked();
    costing_.setMetric(study_->metrics[index]);
    if (tints) workspace_.tintBy(metric_);
  });
  connect(tint_, &QToolButton::clicked, this,
          [this](bool tints) { workspace_.tintBy(tints ? std::optional(metric_) : std::nullopt); });
}

void CostsPanel::makeColumns() {
  Preferences& preferences = workspace_.preferences;
  findings_ = new RowList(tr("Findings"), preferences,
                          {[this](const RowPlace& place) { return findingRow(place).row; },
                           [this](const RowPlace& place) { follow(findingRow(place)); },
                           [this](const RowPlace& place) {
                             return place.size() > 1 ? 0 : static_cast<int>(findingRows_[place.front()].size()) - 1;
                           }},
                          this);
  findingsTitle_ = new QLabel(this);
  findingsTitle_->setObjectName("quiet");
  findingsColumn_ = titledColumn(findingsTitle_, findings_, this);
  ranking_ = new RowList(tr("Ranking"), preferences,
                         {[this](const RowPlace& place) { return rankingRow(place.front()).row; },
                          [this](const RowPlace& place) { follow(rankingRow(place.front())); }},
                         this);
  groupings_ = makeChooser(tr("What to rank"), this);
  groupings_->setObjectName("quiet");
  groupings_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(groupings_, &QComboBox::activated, this, [this](int index) {
    if (index != kBuffersItem) grouping_ = kCostGroupings[index];
    listRanking();
  });
  curves_ = new MemoryCurves(preferences, [this](SchedulePlace place) { choosePlace(place); }, this);
  tightLayout(this, {{findingsColumn_, 10}, {titledColumn(groupings_, ranking_, this), 10}, {curves_, 9}},
              QBoxLayout::LeftToRight);
}

void CostsPanel::refresh() {
  const std::shared_ptr<const CostStudy>& study = costing_.study();
  const QString waiting = costing_.studyJob().isBusy() ? tr("Working out the costs…")
                          : costing_.failure().ok()    ? tr("The costs have not been worked out.")
                                                       : plainText(toStd(costing_.failure().message()));
  headline_->setText(study ? QString::fromStdString(study->headline) : waiting);
  headline_->setToolTip(toolTipText(headline_->text()));
  if (study && study == study_ && costing_.metric() == metric_) return;
  // The lists ask for rows at any time, so they are emptied while those are made.
  for (RowList* list : {findings_, ranking_}) list->setCount(0);
  study_ = study;
  metric_ = costing_.metric();
  place_.reset();
  metrics_->clear();
  for (const Metric metric : study_ ? study_->metrics : std::vector<Metric>()) {
    metrics_->addItem(metricLine(*study_, metric));
    if (metric == metric_) metrics_->setCurrentIndex(metrics_->count() - 1);
  }
  for (QWidget* control : std::array<QWidget*, 3>{metrics_, tint_, groupings_})
    control->setVisible(metrics_->count() > 0);
  curves_->setVisible(curves_->setCosts(study_ ? study_->costs : SidedCosts()) && metric_ == Metric::kMemory);
  listFindings();
  listGroupings();
  listRanking();
  followTint();
}

void CostsPanel::listFindings() {
  findingRows_.clear();
  findingsColumn_->setVisible(study_ && study_->isPair());
  if (!study_ || !study_->isPair()) return;
  findingsTitle_->setText(costing_.isOfLastSteps() ? tr("Findings, of the whole compilation") : tr("Findings"));
  if (study_->comparison && !study_->comparison->areOfOneStage())
    findingsTitle_->setText(tr("Findings; only one side is optimised"));
  for (const Finding& finding : study_->comparison ? study_->comparison->findings : std::span<const Finding>()) {
    if (finding.metric == metric_) findingRows_.push_back(rowsOfFinding(*study_, finding));
  }
  findings_->setPlaceholder(noFindingsText(*study_, metric_));
  findings_->setCount(static_cast<int>(findingRows_.size()));
}

void CostsPanel::listGroupings() {
  groupings_->clear();
  if (!study_) return;
  const auto figures = totalOf(study_->costs, metric_).figures;
  QString how = figures[kBefore] && figures[kAfter] ? tr("%1, by change") : tr("%1, heaviest first");
  if (study_->isPair() && !figures[kBefore]) how = tr("%1 after, heaviest first");
  if (study_->isPair() && !figures[kAfter]) how = tr("%1 before, heaviest first");
  if (metric_ == Metric::kMemory) how = how.arg(tr("%1 at the peak"));
  if (!study_->isPair() && workspace_.dump.isOpen() && workspace_.passes.list().size() > 1)
    how += tr(", in the last step");
  for (const QString& name : {tr("Nodes"), tr("Lines"), tr("Scopes")}) groupings_->addItem(how.arg(name));
  if (place_) {
    const QString side = !study_->isPair() ? QString() : place_->side == kBefore ? tr(", before") : tr(", after");
    const bool isPeak = place_->position == study_->costs[place_->side]->memory()->peak;
    groupings_->addItem(
        tr("Buffers live at %1%2").arg(isPeak ? tr("the peak") : tr("position %1").arg(place_->position + 1), side));
  }
  groupings_->setCurrentIndex(place_ ? kBuffersItem : static_cast<int>(grouping_));
}

bool CostsPanel::listsBuffers() const { return groupings_->currentIndex() == kBuffersItem; }

void CostsPanel::listRanking() {
  curves_->setChosen(listsBuffers() ? place_ : std::nullopt);
  const bool isRanked = study_ && study_->rankings.contains({metric_, grouping_});
  const std::size_t count = listsBuffers() ? buffers_.size()
                            : isRanked     ? study_->rankings.at({metric_, grouping_}).size()
                                           : 0;
  const bool isGiven = study_ && std::ranges::count(metricsOf(study_->costs), metric_) > 0;
  ranking_->setPlaceholder(isGiven ? tr("No node has any.") : QString());
  ranking_->setCount(static_cast<int>(count));
}

const CostRow& CostsPanel::findingRow(const RowPlace& place) const {
  return findingRows_[place.front()][place.size() > 1 ? place.back() + 1 : 0];
}

void CostsPanel::showFinding(std::size_t index) {
  const std::span earlier = std::span(study_->comparison->findings).first(index);
  const RowPlace place{static_cast<int>(std::ranges::count(earlier, metric_, &Finding::metric))};
  findings_->setCurrent(place);
  findings_->open(place);
}

CostRow CostsPanel::rankingRow(int index) const {
  if (listsBuffers()) return rowOfBuffer(*study_->costs[place_->side], place_->side, *buffers_[index]);
  return rowOfRanked(*study_, metric_, grouping_, study_->rankings.at({metric_, grouping_})[index]);
}

void CostsPanel::choosePlace(SchedulePlace place) {
  ranking_->setCount(0);
  place_ = place;
  buffers_ = study_->costs[place.side]->memory()->liveAt(place.position);
  listGroupings();
  listRanking();
}

void CostsPanel::followTint() { tint_->setChecked(workspace_.viewer.state().view.tint == metric_); }

void CostsPanel::follow(const CostRow& row) {
  if (row.node) costing_.goTo(*row.node);
}

}  // namespace opdiff
