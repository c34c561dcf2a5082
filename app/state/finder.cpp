#include "app/state/finder.h"

#include "core/diff/origin_query.h"
#include "core/view/navigate/search.h"

namespace opdiff {
namespace {

constexpr qsizetype kShortestName = 2;

// Steps are searched by a name or an origin alone.
QString nameIn(const QString& query) {
  const QString word = query.trimmed();
  const bool isName = !word.contains(' ') && (!word.contains(':') || isSourceLine(word.toStdString())) &&
                      !word.startsWith('/') && !word.startsWith('-');
  return isName && word.size() >= kShortestName ? word : QString();
}

}  // namespace

Finder::Finder(const Viewer& viewer, const OpenDump& dump, Navigator& navigator)
    : viewer_(viewer), dump_(dump), navigator_(navigator) {
  dumpDelay_.setSingleShot(true);
  dumpDelay_.setInterval(std::chrono::milliseconds(300));
  connect(&dumpDelay_, &QTimer::timeout, this, &Finder::searchDump);
}

void Finder::forgetNodes() {
  nodes_.clear();
  Q_EMIT found();
}

void Finder::followDump() {
  if (searchedRuns_ != dump_.runs()) searchDump();
}

void Finder::setQuery(const QString& query) {
  if (std::exchange(query_, query) == query) return;
  waitingStep_ = 0;
  dumpJob_.cancel();
  dumpHits_.clear();
  dump_.isOpen() && !nameIn(query).isEmpty() ? dumpDelay_.start() : dumpDelay_.stop();
  search();
  Q_EMIT found();  // first, so that the panel has let go of the old hits before anything shows it
  Q_EMIT queryChanged();
}

void Finder::search() {
  const auto work = [viewed = viewer_.viewed(), query = query_.toStdString()](const std::stop_token& stop) {
    return searchNodes(viewed, query, stop);
  };
  job_.start(tr("Searching"), work, [this](absl::StatusOr<std::vector<NodeRef>> nodes) {
    problem_ = Messages::textOf(nodes.status());
    nodes_ = std::move(nodes).value_or(std::vector<NodeRef>());
    finish();
  });
}

void Finder::finish() {
  Q_EMIT found();
  if (waitingStep_ != 0) step(std::exchange(waitingStep_, 0));
}

void Finder::searchDump() {
  searchedRuns_ = dump_.runs();
  dumpJob_.cancel();
  dumpHits_.clear();
  std::vector<Timeline> timelines;
  std::vector<DumpHit> owners;
  for (const PassList& list : dump_.lists()) {
    for (const Side run : kSides) {
      if (list.pair.timelines[run].steps.empty()) continue;
      timelines.push_back(list.pair.timelines[run]);
      owners.push_back({.list = list.id(), .run = run});
      if (list.hasTwoRuns()) owners.back().description = run == kBefore ? "before, " : "after, ";
    }
  }
  const auto add = [this](const DumpHit& hit) {
    dumpHits_.push_back(hit);
    Q_EMIT found();
  };
  const auto work = [job = &dumpJob_, timelines, owners, add, name = nameIn(query_).toStdString(),
                     options = viewer_.loaded().options](const std::stop_token& stop) {
    const auto post = [&](NameHit hit) {
      DumpHit whole = owners[hit.timeline];
      whole.step = timelines[hit.timeline].steps[hit.first.step];
      whole.description += (hit.isOutcome ? "what it became, at " : "so named from ") + whole.step.title() + " in " +
                           timelines[hit.timeline].name;
      whole.hit = std::move(hit);
      job->onUiThread(stop, [add, whole] { add(whole); });
    };
    absl::Status status = isSourceLine(name) ? absl::OkStatus() : searchNames(timelines, name, post, stop);
    if (isSourceLine(name) || name.find('/') != std::string::npos)
      status.Update(searchOrigin(timelines, name, options, post, stop));
    return status;
  };
  const auto done = [this](const absl::Status&) { finish(); };
  if (!timelines.empty() && !nameIn(query_).isEmpty()) dumpJob_.start(tr("Searching"), work, done);
  Q_EMIT found();
}

void Finder::step(int step) {
  if (isSearching() || (nodes_.empty() && isSearchingDump())) {
    waitingStep_ = step;
  } else if (nodes_.empty()) {
    if (!dumpHits_.empty()) goTo(dumpHits_.front());
  } else {
    const int next = selectedIndex().value_or(step > 0 ? -1 : 0) + step;
    navigator_.goTo(nodes_[(nodes_.size() + next) % nodes_.size()]);
  }
}

std::optional<int> Finder::selectedIndex() const {
  const NodePair pair = selectedPair(viewer_.state(), viewer_.viewed());
  const auto at = std::ranges::find_if(nodes_, [&](NodeRef node) { return pair[node.side] == node.node; });
  return at == nodes_.end() ? std::nullopt : std::optional(static_cast<int>(at - nodes_.begin()));
}

void Finder::goTo(const DumpHit& hit) {
  const std::vector<PassList>& lists = dump_.lists();
  const auto list = std::ranges::find(lists, hit.list, &PassList::id);
  if (list == lists.end()) return;
  // The dump may have grown since it was searched.
  const std::vector<Step>& steps = list->pair.timelines[hit.run].steps;
  const std::size_t step = std::ranges::find(steps, hit.step) - steps.begin();
  if (step == steps.size()) return searchDump();
  navigator_.goTo(list - lists.begin(), list->locate({hit.run, step}, hit.hit.first.node, hit.hit.name));
}

}  // namespace opdiff
