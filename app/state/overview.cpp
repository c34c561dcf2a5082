#include "app/state/overview.h"

namespace opdiff {

void Overview::forget() {
  summaryJob_.cancel();
  partsJob_.cancel();
  isSummaryCurrent_ = false;
  study_.reset();
  parts_ = {};
  weighedBy_.reset();
  Q_EMIT partsChanged();
}

void Overview::dropSummary() {
  summary_.reset();
  Q_EMIT summaryChanged();
}

void Overview::followSummary() {
  const ViewedModules& viewed = document_.loaded().viewed;
  // One that is under way is let finish, so that the first screen does not wait for the costs.
  if (viewed.isEmpty() || summaryJob_.isBusy() || (isSummaryCurrent_ && study_ == costing_.study())) return;
  const std::shared_ptr<const CostStudy> study = costing_.studyOfDocument();
  if (isSummaryCurrent_ && study_ == study) return;
  const auto work = [viewed, study](const std::stop_token&) {
    if (!study) return summarize(viewed);
    return summarize(viewed, {study->costs, study->comparison ? &*study->comparison : nullptr});
  };
  summaryJob_.start(tr("Summing up"), work, [this, study](ModelSummary summary) {
    summary_ = std::make_shared<const ModelSummary>(std::move(summary));
    isSummaryCurrent_ = true;
    study_ = study;
    followSummary();
    Q_EMIT summaryChanged();
  });
}

void Overview::followParts() {
  const ViewedModules& viewed = document_.loaded().viewed;
  if (viewed.isEmpty() || partsJob_.isBusy() || (parts_.rows && weighedBy_ == costing_.shown())) return;
  const std::shared_ptr<const ShownCosts> shown = costing_.shown();
  const auto work = [viewed, shown, known = parts_.rows](const std::stop_token& stop) {
    WeighedParts parts{known ? known : std::make_shared<const PartRows>(viewed)};
    for (const Metric metric : shown ? shown->metrics : std::vector<Metric>()) {
      if (!stop.stop_requested()) parts.costs[metric] = parts.rows->weigh(Weigher(shown->costs, metric));
    }
    return parts;
  };
  partsJob_.start(tr("Listing scopes"), work, [this, shown](WeighedParts parts) {
    parts_ = std::move(parts);
    weighedBy_ = shown;
    followParts();
    Q_EMIT partsChanged();
  });
}

}  // namespace opdiff
