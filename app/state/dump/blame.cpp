#include "app/state/dump/blame.h"

namespace opdiff {

Blame::Blame(const PassSelector& passes, const Viewer& viewer, Navigator& navigator)
    : passes_(passes), viewer_(viewer), navigator_(navigator) {
  connect(&job_, &Job::progressed, this, &Blame::changed);
}

bool Blame::covers(std::size_t step, NodeRef ref) const {
  const auto after = std::ranges::upper_bound(history_->events, step, {}, &NodeEvent::step);
  const Node& node = viewer_.viewed().node(ref);
  // A fusion's original ops are those of one step.
  return after != history_->events.begin() && history_->originalOps.empty() && node.opClass != OpClass::kFusion &&
         after[-1].node != kNone && node.name == after[-1].name && node.op == after[-1].op &&
         viewer_.viewed().module(ref.side).graph(node.graph).name == after[-1].graph;
}

void Blame::follow() {
  const std::optional<NodeRef> node = viewer_.state().selection.node;
  const std::optional<RunStep> where = node ? passes_.stepOn(node->side) : std::nullopt;
  if (!where) {
    if (!asked_) return;
    asked_.reset();
    history_.reset();
    return job_.cancel();
  }
  const Timeline& timeline = passes_.list().pair.timelines[where->run];
  const DiffOptions options = viewer_.loaded().options.withoutPairs();
  const std::pair asked(where->step, viewer_.loaded().translations[node->side].writtenNode(node->node));
  if (timeline == timeline_ && options == options_ && (asked_ == asked || (history_ && covers(where->step, *node)))) {
    return;
  }
  timeline_ = timeline;
  options_ = options;
  run_ = where->run;
  asked_ = asked;
  history_.reset();
  const QString activity = tr("Tracing");
  const auto work = [job = &job_, activity, timeline, options, asked](const std::stop_token& stop) {
    int reported = -1;
    const Progress progress = [&](std::size_t done, std::size_t total) {
      const auto percent = static_cast<int>(10 * done / std::max<std::size_t>(1, total)) * 10;
      if (std::exchange(reported, percent) != percent) job->report(stop, activity, percent);
    };
    return historyOf(timeline, asked.first, asked.second, options, progress, stop);
  };
  job_.start(activity, work, [this](absl::StatusOr<NodeHistory> history) {
    if (history.ok()) history_ = *std::move(history);
    Q_EMIT changed();
  });
}

std::vector<std::size_t> Blame::touchedRows() const {
  std::vector<std::size_t> rows;
  if (!history_) return rows;
  for (const NodeEvent& event : history_->events) rows.push_back(passes_.list().rowOf({run_, event.step}));
  return rows;
}

void Blame::goTo(const NodeEvent& event) {
  const PassList& list = passes_.list();
  const std::size_t index = passes_.position().list;
  if (event.node != kNone) return navigator_.goTo(index, list.locate({run_, event.step}, event.node, event.name));
  // The pass that removed it shows it on the before side.
  if (!list.hasTwoRuns() && list.stepsOf(event.step, {})[kBefore] == event.previousStep) {
    return navigator_.goTo(index, NodeInRow{event.step, {{kBefore, event.previousNode}, event.name}});
  }
  navigator_.goTo(index, list.locate({run_, event.previousStep}, event.previousNode, event.name));
}

void Blame::goTo(const OriginalOp& op) {
  navigator_.goTo(passes_.position().list, passes_.list().locate({run_, op.step}, op.node, op.name));
}

}  // namespace opdiff
