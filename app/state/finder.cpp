#include "app/state/finder.h"

#include "core/view/navigate/search.h"

namespace opdiff {
namespace {

constexpr qsizetype kShortestName = 2;

// Steps are searched by name alone.
QString nameIn(const QString& query) {
  const QString word = query.trimmed();
  const bool isName = !word.contains(' ') && !word.contains(':') && !word.startsWith('/') && !word.startsWith('-');
  return isName && word.size() >= kShortestName ? word.mid(word.startsWith('%') ? 1 : 0) : QString();
}

std::string whereaboutsOf(const NameHit& hit, const Timeline& timeline) {
  const std::string first = timeline.steps[hit.first.step].title();
  return "so named from " + first + " in " + timeline.name;
}

}  // namespace

Finder::Finder(Document& document, Viewer& viewer, Passes& passes) : viewer_(viewer), passes_(passes) {
  dumpDelay_.setSingleShot(true);
  dumpDelay_.setInterval(std::chrono::milliseconds(300));
  connect(&dumpDelay_, &QTimer::timeout, this, &Finder::searchDump);
  connect(&document, &Document::aboutToChange, this, [this] {
    nodes_.clear();
    Q_EMIT found();
  });
  connect(&document, &Document::changed, this, &Finder::search);
  connect(&passes, &Passes::changed, this, [this] {
    if (searchedRuns_ != passes_.runs()) searchDump();
  });
}

void Finder::setQuery(const QString& query) {
  if (std::exchange(query_, query) == query) return;
  waitingStep_ = 0;
  dumpJob_.cancel();
  dumpHits_.clear();
  passes_.isOpen() && !nameIn(query).isEmpty() ? dumpDelay_.start() : dumpDelay_.stop();
  search();
  Q_EMIT queryChanged();
}

void Finder::search() {
  const auto work = [viewed = viewer_.viewed(), query = query_.toStdString()](const std::stop_token& stop) {
    return searchNodes(viewed, query, stop);
  };
  job_.start(tr("Searching"), work, [this](absl::StatusOr<std::vector<NodeRef>> nodes) {
    problem_ = Messages::textOf(nodes.status());
    nodes_ = std::move(nodes).value_or(std::vector<NodeRef>());
    Q_EMIT found();
    if (waitingStep_ != 0) step(std::exchange(waitingStep_, 0));
  });
}

void Finder::searchDump() {
  searchedRuns_ = passes_.runs();
  dumpJob_.cancel();
  dumpHits_.clear();
  std::vector<Timeline> timelines;
  std::vector<DumpHit> owners;
  for (const PassList& list : passes_.lists()) {
    for (const Side run : kSides) {
      if (list.pair.timelines[run].steps.empty()) continue;
      timelines.push_back(list.pair.timelines[run]);
      owners.push_back({.list = list.id(), .run = run});
      if (list.hasTwoRuns()) owners.back().whereabouts = run == kBefore ? "before, " : "after, ";
    }
  }
  const auto add = [this](const DumpHit& hit) {
    dumpHits_.push_back(hit);
    Q_EMIT found();
  };
  const auto work = [job = &dumpJob_, timelines, owners, add, name = nameIn(query_)](const std::stop_token& stop) {
    const auto post = [&](NameHit hit) {
      DumpHit whole = owners[hit.timeline];
      whole.whereabouts += whereaboutsOf(hit, timelines[hit.timeline]);
      whole.step = timelines[hit.timeline].steps[hit.first.step];
      whole.hit = std::move(hit);
      job->onUiThread(stop, [add, whole] { add(whole); });
    };
    return searchNames(timelines, name.toStdString(), post, stop);
  };
  const auto finish = [this](const absl::Status&) {
    Q_EMIT found();
    if (waitingStep_ != 0) step(std::exchange(waitingStep_, 0));
  };
  if (!timelines.empty() && !nameIn(query_).isEmpty()) dumpJob_.start(tr("Searching"), work, finish);
  Q_EMIT found();
}

void Finder::step(int step) {
  if (isSearching() || (nodes_.empty() && isSearchingDump())) {
    waitingStep_ = step;
  } else if (nodes_.empty()) {
    if (!dumpHits_.empty()) goTo(dumpHits_.front());
  } else {
    const std::optional<NodeRef> selected = viewer_.state().selection.node;
    const NodePair pair = selected ? viewer_.viewed().pairOf(*selected) : NodePair{kNone, kNone};
    const auto at = std::ranges::find_if(nodes_, [&](NodeRef node) { return pair[node.side] == node.node; });
    const std::size_t next = at - nodes_.begin() + nodes_.size() + (at == nodes_.end() && step > 0 ? 0 : step);
    viewer_.goTo(nodes_[next % nodes_.size()]);
  }
}

void Finder::goTo(const DumpHit& hit) {
  const std::vector<PassList>& lists = passes_.lists();
  const auto list = std::ranges::find(lists, hit.list, &PassList::id);
  if (list == lists.end()) return;
  // The dump may have grown since it was searched.
  const std::vector<Step>& steps = list->pair.timelines[hit.run].steps;
  const auto step = std::ranges::find(steps, hit.step);
  if (step == steps.end()) return searchDump();
  passes_.goTo(list - lists.begin(), {hit.run, static_cast<std::size_t>(step - steps.begin())}, hit.hit.first.node,
               hit.hit.name);
}

}  // namespace opdiff
