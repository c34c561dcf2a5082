#include "app/state/costs/costing.h"

namespace opdiff {

void Costing::setMetric(Metric metric) {
  metric_ = metric;
  isMetricChosen_ = true;
  Q_EMIT studyChanged();
}

void Costing::join(ProfileOffer offer, std::function<void()> openAlone) {
  offer_ = std::move(offer);
  openAlone_ = std::move(openAlone);
  studyJob_.cancel();
  failure_ = {};
  follow();
}

RunStep Costing::lastStepOf(Side side) const {
  const Side run = passes_.list().hasTwoRuns() ? side : kAfter;
  return {run, costedStepOf(passes_.list().pair.timelines[run])};
}

std::optional<Side> Costing::programOn(Side shown) const {
  const LoadedGraphs& loaded = document_.loaded();
  if (!loaded.inputs[shown].source) return std::nullopt;
  if (!isOfLastSteps()) return shown;
  // A translation has nodes of its own.
  if (loaded.translations[shown].module != loaded.translations[shown].written) return std::nullopt;
  for (const Side side : {shown, otherSide(shown)}) {
    if (sources_[side].timeline && loaded.inputs[shown].source->step == sources_[side].costedStep()) return side;
  }
  return std::nullopt;
}

void Costing::goTo(NodeRef node) {
  if (!study_) return;
  for (const Side shown : {node.side, otherSide(node.side)}) {
    if (studied_ == sources_ && programOn(shown) == node.side) return navigator_.goTo(NodeRef{shown, node.node});
  }
  if (!dump_.isOpen() || !studied_[node.side].continues(wantedSources()[node.side])) return;
  const std::string name = study_->costs[node.side]->module().node(node.node).name.str();
  navigator_.goTo(passes_.position().list, passes_.list().locate(lastStepOf(node.side), node.node, name));
}

void Costing::showLastSteps() {
  if (!dump_.isOpen() || !isOfLastSteps()) return;
  const PassList& list = passes_.list();
  navigator_.goToRow(std::max(list.rowOf(lastStepOf(kBefore)), list.rowOf(lastStepOf(kAfter))));
}

Sided<ProgramSource> Costing::wantedSources() const {
  const LoadedGraphs& loaded = document_.loaded();
  Sided<ProgramSource> sources;
  const auto isStep = [](const Input& input) { return !input.source || (input.source->step && input.pick.empty()); };
  const bool isOfDump = dump_.isOpen() && !loaded.viewed.isEmpty() && std::ranges::all_of(loaded.inputs, isStep);
  for (const Side side : kSides) {
    if (!isOfDump) {
      sources[side] = {loaded.inputs[side].source, loaded.viewed.modules[side]};
    } else if (const PassList& list = passes_.list(); side == kBefore || list.hasTwoRuns()) {
      sources[side] = {.timeline = list.pair.timelines[lastStepOf(side).run],
                       .run = dump_.runs()[list.onlyIn.value_or(side)].front()};
    }
  }
  return sources;
}

bool Costing::isStudyOf(const Sided<ProgramSource>& sources) const {
  return std::ranges::all_of(kSides, [&](Side side) {
    const ProgramSource& source = sources[side];
    return source.timeline ? source.continues(studied_[side]) : source == studied_[side];
  });
}

std::shared_ptr<const CostStudy> Costing::studyOfDocument() const {
  return study_ && isStudyOf(wantedSources()) ? study_ : nullptr;
}

void Costing::forgetShown() {
  shownJob_.cancel();
  shown_.reset();
  Q_EMIT shownChanged();
  if (isOfLastSteps()) return;
  studyJob_.cancel();
  sources_ = studied_ = {};
  programs_ = {};
  study_.reset();
  Q_EMIT studyChanged();
}

void Costing::close() {
  sources_ = {};
  profiles_.clear();
  offer_.reset();
  failure_ = {};
  isMetricChosen_ = hasRecords_ = false;
  forgetShown();
}

void Costing::follow() {
  if (document_.loaded().viewed.isEmpty()) return close();
  if (Sided<ProgramSource> wanted = wantedSources(); wanted != sources_) {
    if (!isStudyOf(wanted)) study_.reset();
    sources_ = std::move(wanted);
    programs_ = {};
    failure_ = {};
    startStudy();
    Q_EMIT studyChanged();
  } else if (!studyJob_.isBusy() && failure_.ok() && (offer_ || !study_ || study_->costs != programs_.costs)) {
    startStudy();
  }
  if (!shown_ && !shownJob_.isBusy()) startShown();
}

void Costing::startStudy() {
  StudyRequest request{.sources = sources_, .offer = offer_, .known = programs_.costs};
  if (!isOfLastSteps()) request.diff = document_.loaded().viewed.diff;
  for (const Side side : kSides) {
    for (const auto& [owner, path] : profiles_) {
      if (owner.continues(sources_[side])) request.profiles[side] = path;
    }
  }
  // The graphs on show get their costs before the findings are there, which take longer.
  const std::function<void(SourceCosts)> onCosts = [this](SourceCosts result) { adopt(std::move(result)); };
  const auto work = [job = &studyJob_, request, onCosts](const std::stop_token& stop) -> absl::StatusOr<CostStudy> {
    const absl::StatusOr<SourceCosts> result = costSources(request, stop);
    if (!result.ok()) return result.status();
    job->onUiThread(stop, [onCosts, result] { onCosts(*result); });
    return studyCosts(request, result->costs, stop);
  };
  studyJob_.start(tr("Costing"), work, [this](absl::StatusOr<CostStudy> study) {
    failure_ = study.status();
    study_ = study.ok() ? std::make_shared<const CostStudy>(*std::move(study)) : nullptr;
    studied_ = sources_;
    if (study_ && (!isMetricChosen_ || std::ranges::count(study_->metrics, metric_) == 0))
      metric_ = study_->leadingMetric();
    if (!study_ && offer_) answerOffer(failure_);
    if (!shown_ && !shownJob_.isBusy()) startShown();
    Q_EMIT studyChanged();
  });
}

void Costing::adopt(SourceCosts result) {
  const bool isNew = result.costs != programs_.costs;
  if (!programs_.costs[kBefore]) {
    programs_.problems = std::move(result.problems);
    areProblemsTold_ = false;
  }
  programs_.costs = result.costs;
  hasRecords_ = hasRecords(result.costs);
  if (offer_) answerOffer(result.joined);
  if (isNew) startShown();
  Q_EMIT studyChanged();
}

void Costing::answerOffer(const absl::StatusOr<Side>& joined) {
  const std::filesystem::path path = std::exchange(offer_, {})->path;
  if (!joined.ok()) {
    return messages_.post(
        {Message::Tone::kError, Messages::textOf(joined.status()), tr("Open it by itself"), std::move(openAlone_)});
  }
  profiles_.emplace_back(sources_[*joined], path).first.module.reset();
  metric_ = Metric::kTime;
  isMetricChosen_ = true;
  const QString side = sources_[kAfter].isEmpty() ? tr("this program")
                       : *joined == kBefore       ? tr("the side before")
                                                  : tr("the side after");
  messages_.note(
      tr("The times of %1 are now those of %2.").arg(side, QString::fromStdString(path.filename().string())));
}

void Costing::startShown() {
  const LoadedGraphs& loaded = document_.loaded();
  ViewedModules viewed = loaded.viewed;
  for (const Side shown : kSides) {
    const std::optional<Side> program = programOn(shown);
    if (program && !programs_.costs[*program] && failure_.ok()) return;  // adopt comes back here
    if (program) viewed.costs[shown] = programs_.costs[*program];
  }
  const auto work = [inputs = loaded.inputs, viewed](const std::stop_token& stop) {
    return costShown(inputs, viewed, stop);
  };
  shownJob_.start(tr("Costing"), work, [this](ShownCosts shown) {
    shown_ = std::make_shared<const ShownCosts>(std::move(shown));
    std::vector<std::string> problems = shown_->problems;
    // A dump's are said until the user starts moving about, since each step clears the message bar.
    if (!std::exchange(areProblemsTold_, true) || (isOfLastSteps() && !passes_.isRowChosen()))
      problems.insert(problems.begin(), programs_.problems.begin(), programs_.problems.end());
    document_.warn(std::move(problems));
    Q_EMIT shownChanged();
  });
}

}  // namespace opdiff
