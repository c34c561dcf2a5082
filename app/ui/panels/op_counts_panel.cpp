#include "app/ui/panels/op_counts_panel.h"

#include "app/ui/text.h"
#include "core/view/navigate/search.h"

namespace opdiff {
namespace {

Row rowOfResults(const SidedCost& sizes, bool isPair) {
  const QString text =
      plainText(isPair ? transitionText(Metric::kResults, sizes) : costText(Metric::kResults, sizes.figures[kBefore]));
  return {
      .title = QObject::tr("results: %1").arg(text),
      .trailing = signedText(sizes.growth().value_or(0), byteSize),
      .toolTip = QObject::tr("The sizes of all results: %1. That is not the memory needed, since buffers are reused.")
                     .arg(text)};
}

}  // namespace

OpCountsPanel::OpCountsPanel(Workspace& workspace, QWidget* parent)
    : RowList(tr("Op counts"), workspace.preferences,
              {[this](const RowPlace& place) { return rows_[place.front()]; },
               [this](const RowPlace& place) {
                 if (!queries_[place.front()].empty())
                   workspace_.finder.setQuery(QString::fromStdString(queries_[place.front()]));
               }},
              parent),
      workspace_(workspace) {
  setUniformRowHeights(true);
  connect(&workspace, &Workspace::documentChanged, this, &OpCountsPanel::refresh);
  connect(&workspace, &Workspace::shownCostsChanged, this, &OpCountsPanel::refresh);
}

void OpCountsPanel::refresh() {
  const LoadedGraphs& loaded = workspace_.document.loaded();
  const bool isPair = loaded.viewed.isPair();
  rows_.clear();
  const auto addHeading = [&](const QString& title) {
    rows_.push_back({.style = Row::Style::kHeading,
                     .title = title,
                     .columns = isPair ? QStringList{tr("Before"), tr("After"), "±"} : QStringList{tr("Count")}});
  };
  const auto add = [&](const Total& total) {
    Row row{.style = total.growth() == 0 && isPair ? Row::Style::kFaint : Row::Style::kPlain,
            .title = plainText(total.name)};
    row.columns << plainText(withCommas(total.values[kBefore]));
    if (isPair) row.columns << plainText(withCommas(total.values[kAfter])) << signedText(total.growth());
    rows_.push_back(std::move(row));
  };
  const Totals& totals = loaded.totals;
  addHeading(tr("Total"));
  for (const Total* total : {&totals.nodes, &totals.fusions, &totals.copies, &totals.collectives}) {
    if (std::ranges::max(total->values) > 0) add(*total);
  }
  if (const ShownCosts* shown = workspace_.costing.shown().get()) {
    const SidedCost sizes = totalOf(shown->costs, Metric::kResults);
    if (sizes.weight().second > 0) rows_.push_back(rowOfResults(sizes, isPair));
  }
  addHeading(tr("Op"));
  queries_.assign(rows_.size(), {});
  std::vector<Total> ops = totals.ops;
  std::ranges::stable_sort(ops, {},
                           [](const Total& op) { return std::pair(-std::abs(op.growth()), -op.values[kAfter]); });
  for (const Total& op : ops) {
    add(op);
    queries_.push_back(queryForOp(op.name));
  }
  setCount(static_cast<int>(rows_.size()), true);
}

}  // namespace opdiff
