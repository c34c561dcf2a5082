// What tells of the graphs on show as a whole: their summary, and the rows of their outline. Both are made in the
// background, first without costs and again when those come.
#pragma once

#include "app/state/costs/costing.h"
#include "core/summary/summary.h"
#include "core/view/inspect/part_rows.h"

namespace opdiff {

struct WeighedParts {
  // Null until they have been made.
  std::shared_ptr<const PartRows> rows;
  // By row.
  std::map<Metric, std::vector<SidedCost>> costs;
};

class Overview : public QObject {
  Q_OBJECT

 public:
  Overview(const Document& document, const Costing& costing) : document_(document), costing_(costing) {}

  // Null before the first is ready. While another is being made it is the old one, perhaps of other graphs.
  const std::shared_ptr<const ModelSummary>& summary() const { return summary_; }
  // Whether it is of the graphs on show, so that its links may be followed.
  bool isSummaryCurrent() const { return isSummaryCurrent_; }
  // What its findings are of. May be null.
  const std::shared_ptr<const CostStudy>& study() const { return study_; }
  const WeighedParts& parts() const { return parts_; }
  Job& summaryJob() { return summaryJob_; }
  Job& partsJob() { return partsJob_; }

  // The graphs on show are about to be replaced.
  void forget();
  // Takes away the old summary, where the next one is of something else altogether.
  void dropSummary();
  // Each starts on what is missing or out of date.
  void followSummary();
  void followParts();

 Q_SIGNALS:
  void summaryChanged();
  void partsChanged();

 private:
  const Document& document_;
  const Costing& costing_;
  std::shared_ptr<const ModelSummary> summary_;
  bool isSummaryCurrent_ = false;
  std::shared_ptr<const CostStudy> study_;
  WeighedParts parts_;
  // What `parts_` was weighed by.
  std::shared_ptr<const ShownCosts> weighedBy_;
  Job summaryJob_;
  Job partsJob_;
};

}  // namespace opdiff
