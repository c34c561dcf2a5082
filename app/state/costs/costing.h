// The costs of the programs that are open, and of the graphs on show. For files those are the same. In a dump the
// programs are the last steps, which is what runs, whichever step is on show. Both are worked out in the background.
#pragma once

#include "app/state/costs/cost_study.h"
#include "app/state/navigator.h"

namespace opdiff {

class Costing : public QObject {
  Q_OBJECT

 public:
  Costing(const Document& document, const OpenDump& dump, const PassSelector& passes, Navigator& navigator,
          Messages& messages)
      : document_(document), dump_(dump), passes_(passes), navigator_(navigator), messages_(messages) {}

  // Each is null until it has been worked out.
  const std::shared_ptr<const CostStudy>& study() const { return study_; }
  const std::shared_ptr<const ShownCosts>& shown() const { return shown_; }
  // The study, unless it is still that of another module or dump, or of the two runs the other way round.
  std::shared_ptr<const CostStudy> studyOfDocument() const;
  // Why there is no study, if it has failed.
  const absl::Status& failure() const { return failure_; }
  bool isOfLastSteps() const { return sources_[kBefore].timeline.has_value(); }
  // Whether the inputs record memory or time. It stays so while they are read again.
  bool areRecorded() const { return hasRecords_; }
  // What the study is looked at by.
  Metric metric() const { return metric_; }
  Job& studyJob() { return studyJob_; }
  Job& shownJob() { return shownJob_; }

  void setMetric(Metric metric);
  // Gives the profile's times to the side that it ran. `openAlone` is offered if it ran neither.
  void join(ProfileOffer offer, std::function<void()> openAlone);
  void cancelJoin() { offer_.reset(); }
  // Selects a node of the study's, going to the last step if need be.
  void goTo(NodeRef node);
  void showLastSteps();

  // The graphs on show are about to be replaced.
  void forgetShown();
  // Starts on whatever is missing or out of date.
  void follow();
  void close();

 Q_SIGNALS:
  void studyChanged();
  void shownChanged();

 private:
  Sided<ProgramSource> wantedSources() const;
  // While a dump grows, its last study stays on show.
  bool isStudyOf(const Sided<ProgramSource>& sources) const;
  // The side of the study whose program this side of the document is.
  std::optional<Side> programOn(Side shown) const;
  RunStep lastStepOf(Side side) const;
  void startStudy();
  void adopt(SourceCosts result);
  void answerOffer(const absl::StatusOr<Side>& joined);
  void startShown();

  const Document& document_;
  const OpenDump& dump_;
  const PassSelector& passes_;
  Navigator& navigator_;
  Messages& messages_;
  Sided<ProgramSource> sources_;
  // Of `sources_`. They are there before the study is, and after that the study may still be of older ones.
  SourceCosts programs_;
  bool areProblemsTold_ = false;
  std::shared_ptr<const CostStudy> study_;
  // What the study is of.
  Sided<ProgramSource> studied_;
  absl::Status failure_;
  std::shared_ptr<const ShownCosts> shown_;
  std::vector<std::pair<ProgramSource, std::filesystem::path>> profiles_;
  std::optional<ProfileOffer> offer_;
  std::function<void()> openAlone_;
  Metric metric_ = Metric::kMemory;
  bool isMetricChosen_ = false;
  bool hasRecords_ = false;
  Job studyJob_;
  Job shownJob_;
};

}  // namespace opdiff
