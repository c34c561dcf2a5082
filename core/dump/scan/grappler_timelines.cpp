// Grappler's names carry no order, and their id is an address that one graph after another may use.
//
// A graph gets a round of iterations with passes, mostly a second round in which only the iterations' bounds are
// dumped, and then its result. Each name counts its own repeats, so the count in a pass's name is not that of its
// round. Times settle what the names leave open, unless they contradict the names, as they do after a copy.
#include <algorithm>
#include <tuple>
#include <utility>

#include "core/dump/scan/timelines.h"

namespace opdiff {
namespace {

struct Entry {
  const ScannedGraph* graph = nullptr;
  std::int64_t round = 0;
  std::int64_t time = 0;

  std::int64_t iteration() const { return graph->stage->rank[1]; }
  std::int64_t place() const { return graph->stage->rank[2]; }
  bool isPass() const { return place() != 0 && place() != DumpStage::kLast; }
  auto order() const { return std::tuple(round, iteration(), isPass() ? 1 : place(), time, place()); }
};

std::vector<Entry> sorted(std::vector<Entry> entries) {
  std::ranges::stable_sort(entries, {}, &Entry::order);
  return entries;
}

std::vector<Entry> orderByNames(const ScannedGraphs& graphs) {
  std::vector<Entry> entries;
  std::int64_t rounds = 0;
  std::int64_t roundsWithPasses = 0;
  for (const ScannedGraph* graph : graphs) {
    const Entry& entry = entries.emplace_back(Entry{graph, graph->stage->rank[0]});
    std::int64_t& count = entry.isPass() ? roundsWithPasses : rounds;
    count = std::max(count, entry.round + 1);
  }
  for (Entry& entry : entries) {
    if (entry.isPass() && rounds >= 2 * roundsWithPasses - 1) entry.round *= 2;
  }
  return sorted(std::move(entries));
}

// Coarse times leave a choice between neighbouring rounds, which the names' guess then makes.
std::vector<Entry> orderByTimes(std::vector<Entry> entries) {
  std::vector<std::int64_t> starts;
  for (const Entry& entry : entries) {
    if (entry.iteration() == 0 && entry.place() == 0) starts.push_back(entry.graph->time);
  }
  std::ranges::sort(starts);
  for (Entry& entry : entries) {
    entry.time = entry.graph->time;
    if (starts.empty() || (entry.iteration() == 0 && entry.place() == 0)) continue;
    const auto [first, last] = std::ranges::equal_range(starts, entry.time);
    entry.round = std::clamp<std::int64_t>(entry.round, first - starts.begin() - 1, last - starts.begin() - 1);
  }
  return sorted(std::move(entries));
}

std::vector<Entry> inOrder(const ScannedGraphs& graphs) {
  std::vector<Entry> named = orderByNames(graphs);
  std::vector<Entry> timed = orderByTimes(named);
  const auto isRepeat = [](const Entry& a, const Entry& b) { return !a.isPass() && a.order() == b.order(); };
  const bool agree = timed.empty() || (timed.front().round >= 0 && std::ranges::is_sorted(timed, {}, &Entry::time) &&
                                       std::ranges::adjacent_find(timed, isRepeat) == timed.end());
  return agree ? std::move(timed) : std::move(named);
}

// A round with passes starts a graph.
std::vector<ScannedGraphs> splitIntoGraphs(const std::vector<Entry>& entries) {
  std::vector<ScannedGraphs> graphs;
  for (auto start = entries.begin(); start != entries.end();) {
    const auto end =
        std::find_if(start, entries.end(), [&](const Entry& entry) { return entry.round != start->round; });
    if (graphs.empty() || std::ranges::any_of(start, end, &Entry::isPass)) graphs.emplace_back();
    for (; start != end; ++start) graphs.back().push_back(start->graph);
  }
  return graphs;
}

// A graph too small to optimise has a result and nothing else. Any other's result repeats its last step.
void addResults(const ScannedGraphs& results, std::vector<ScannedGraphs>& graphs) {
  const std::size_t count = graphs.size();
  std::size_t next = 0;
  for (const ScannedGraph* result : results) {
    std::size_t owner = next;
    while (results.size() != count && owner < count && graphs[owner].back()->size != result->size) ++owner;
    if (owner == count) {
      graphs.push_back({result});
      continue;
    }
    graphs[owner].push_back(result);
    next = owner + 1;
  }
}

}  // namespace

std::vector<TimelineDraft> grapplerTimelines(const ScannedGraphs& graphs) {
  ScannedGraphs inputs;
  ScannedGraphs iterations;
  ScannedGraphs results;
  for (const ScannedGraph* graph : graphs) {
    const std::vector<std::int64_t>& rank = graph->stage->rank;
    (rank.size() == 3 ? iterations : rank.front() == 0 ? inputs : results).push_back(graph);
  }
  const auto repeatOf = [](const ScannedGraph* graph) { return graph->stage->rank.back(); };
  std::ranges::stable_sort(inputs, {}, repeatOf);
  std::ranges::stable_sort(results, {}, repeatOf);

  std::vector<ScannedGraphs> runs = splitIntoGraphs(inOrder(iterations));
  addResults(results, runs);
  runs.resize(std::max(runs.size(), inputs.size()));
  for (std::size_t i = 0; i < inputs.size(); ++i) runs[i].insert(runs[i].begin(), inputs[i]);

  std::vector<TimelineDraft> drafts;
  for (const ScannedGraphs& run : runs) {
    const std::filesystem::path& first = run.front()->file;
    drafts.push_back({{first.parent_path() / first.stem(), kGrapplerStem, kGrapplerStem}});
    for (const ScannedGraph* graph : run) drafts.back().add(*graph);
    // A function's body has no result, and ends with an iteration.
    drafts.back().timeline.isUnfinished = std::ranges::count(run.back()->stage->rank, DumpStage::kLast) == 0;
  }
  return drafts;
}

}  // namespace opdiff
