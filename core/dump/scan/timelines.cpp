#include "core/dump/scan/timelines.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

#include "core/dump/scan/file_kind.h"
#include "core/dump/scan/file_order.h"
#include "core/read/hlo/interface.h"
#include "core/read/main_file.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

std::string_view takeNumber(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

// The groups keep the order in which they first appear.
template <typename KeyOf>
std::vector<ScannedGraphs> groupsOf(const ScannedGraphs& graphs, KeyOf keyOf) {
  std::vector<ScannedGraphs> groups;
  absl::flat_hash_map<std::string, std::size_t> places;
  for (const ScannedGraph* graph : graphs) {
    const auto [place, isNew] = places.try_emplace(keyOf(*graph), groups.size());
    if (isNew) groups.emplace_back();
    groups[place->second].push_back(graph);
  }
  return groups;
}

template <typename Holds>
ScannedGraphs takeIf(ScannedGraphs& graphs, Holds holds) {
  const auto taken = std::ranges::stable_partition(graphs, [&](const ScannedGraph* graph) { return !holds(*graph); });
  ScannedGraphs result(taken.begin(), taken.end());
  graphs.erase(taken.begin(), taken.end());
  return result;
}

std::vector<ScannedGraphs> takeSeries(ScannedGraphs& graphs, DumpStage::Dumper dumper) {
  return groupsOf(
      takeIf(graphs, [&](const ScannedGraph& graph) { return graph.stage && graph.stage->dumper == dumper; }),
      [](const ScannedGraph& graph) { return (graph.file.parent_path() / graph.stage->series).string(); });
}

// A function's only partition carries its timeline on. Several are different graphs, so each has its own.
std::vector<TimelineDraft> runtimeTimelines(ScannedGraphs graphs) {
  std::ranges::stable_sort(graphs, {}, [](const ScannedGraph* graph) { return std::tie(graph->stage->rank); });
  std::vector<ScannedGraphs> parts = groupsOf(graphs, [](const ScannedGraph& graph) { return graph.stage->partition; });
  if (parts.size() == 2 && parts.front().front()->stage->partition.empty()) parts = {graphs};

  std::vector<TimelineDraft> drafts;
  for (const ScannedGraphs& part : parts) {
    const DumpStage& stage = *part.front()->stage;
    const std::size_t device = stage.partition.rfind("device:");
    const std::string place =
        stage.partition.empty() ? "" : " on " + stage.partition.substr(device == std::string::npos ? 0 : device + 7);
    const std::string id = part.front()->file.parent_path() / stage.series;
    const std::string name = hlo::shownModuleName(stage.series) + place;
    drafts.push_back({{stage.partition.empty() ? id : id + "_partition_" + stage.partition, name, name}});
    for (const ScannedGraph* graph : part) drafts.back().add(*graph);
  }
  return drafts;
}

TimelineDraft logTimeline(const ScannedGraphs& passes) {
  const std::string file = passes.front()->file;
  TimelineDraft draft{{file, file, "pass log"}};
  for (const ScannedGraph* pass : passes) {
    draft.add(*pass, {.pass = pass->loggedPass, .number = std::to_string(pass->line), .startsAnew = pass->startsAnew});
    draft.timeline.steps.back().file += ":" + std::to_string(pass->line);
  }
  draft.timeline.isUnfinished = passes.back()->hasFailed;
  return draft;
}

// A SavedModel is named by its folder.
fs::path plainName(const ScannedGraph& graph) {
  return isSavedModelFile(graph.file) && graph.file.has_parent_path() ? graph.file.parent_path() : graph.file;
}

void removeDoubtful(ScannedGraphs& graphs) {
  absl::flat_hash_set<std::string> extensions;
  for (const ScannedGraph* graph : graphs) {
    if (!graph->isDoubtful) extensions.insert(graph->file.extension());
  }
  std::erase_if(graphs,
                [&](const ScannedGraph* graph) { return !extensions.contains(graph->file.extension().native()); });
}

TimelineDraft plainTimeline(ScannedGraphs graphs, const std::string& folder) {
  static const RE2 kName(
      std::string(R"((?:(\d+(?:_\d+)*)[._-]+)?(.+?)(?:\.(?:txt|hlo|pb|pbtxt|mlir|mlirbc|gz|bz2|xz|zst|)") +
      kModelExtensions + "))*");
  if (graphs.size() == 2 && latenessOf(graphs[0]->file) > latenessOf(graphs[1]->file)) std::swap(graphs[0], graphs[1]);
  TimelineDraft draft{{folder.empty() ? "." : folder, folder.empty() ? "graphs" : folder, folder}};
  // Shardy's folders are named after modules, whose numbers differ between runs.
  static const RE2 kModuleId(R"(\bmodule_\d{4,}\.)");
  RE2::Replace(&draft.timeline.stem, kModuleId, "");
  for (const ScannedGraph* graph : graphs) {
    Step labels{.pass = plainName(*graph).filename(), .startsAnew = true};
    // A name such as "12.txt" has nothing but its number to go by.
    if (!std::ranges::all_of(plainName(*graph).stem().native(), absl::ascii_isdigit)) {
      RE2::FullMatch(plainName(*graph).filename().native(), kName, &labels.number, &labels.pass);
    }
    draft.add(*graph, std::move(labels));
  }
  return draft;
}

// jax.random compiles each of its functions by itself, and one of those can be larger than a small model. Their names
// are private, which tells them from a user's `gamma` or `random_walk`.
bool drawsRandomNumbers(const TimelineDraft& draft) {
  static const RE2 kName(
      "p?jit_(?:threefry_2x32|random_(?:seed|split|fold_in|bits|gamma)|_(?:(?:threefry|unsafe_rbg|rbg)_\\w+|"
      "normal(?:_real)?|truncated_normal|uniform|randint|bernoulli|shuffle|gumbel|gamma|poisson|rademacher|laplace|"
      "exponential|dirichlet|multivariate_normal))");
  return RE2::FullMatch(draft.timeline.stem, kName);
}

std::vector<TimelineDraft> takeCompilerTimelines(ScannedGraphs& graphs) {
  std::vector<TimelineDraft> drafts = takeXlaTimelines(graphs);
  const auto xlaCount = std::ssize(drafts);
  const auto append = [&](std::vector<TimelineDraft> more) { std::ranges::move(more, std::back_inserter(drafts)); };
  for (const ScannedGraphs& series : takeSeries(graphs, DumpStage::Dumper::kGrappler))
    append(grapplerTimelines(series));
  // Their names are all one, and their ids are in no order, so they are numbered by size.
  std::ranges::stable_sort(drafts.begin() + xlaCount, drafts.end(), std::greater(), &TimelineDraft::size);
  for (const ScannedGraphs& series : takeSeries(graphs, DumpStage::Dumper::kRuntime)) append(runtimeTimelines(series));
  for (const ScannedGraphs& log : groupsOf(takeIf(graphs, [](const ScannedGraph& graph) { return graph.line > 0; }),
                                           [](const ScannedGraph& graph) { return graph.file.string(); })) {
    drafts.push_back(logTimeline(log));
  }
  return drafts;
}

}  // namespace

ScannedGraphs pointersTo(const std::vector<ScannedGraph>& scanned) {
  ScannedGraphs files;
  for (const ScannedGraph& each : scanned) files.push_back(&each);
  return files;
}

void TimelineDraft::add(const ScannedGraph& graph, Step labels) {
  if (size == 0) size = graph.size;
  labels.file = graph.file;
  labels.stored = graph.stored;
  timeline.steps.push_back(std::move(labels));
}

std::string UniqueNames::claim(const std::string& wanted) {
  std::string name = wanted;
  // A folder may itself be named "a #2".
  while (!uses_.try_emplace(name, 1).second) name = wanted + " #" + std::to_string(++uses_[wanted]);
  return name;
}

bool isNaturallyBefore(std::string_view a, std::string_view b) {
  const bool tieBreak = a < b;
  while (!a.empty() && !b.empty()) {
    if (absl::ascii_isdigit(a.front()) && absl::ascii_isdigit(b.front())) {
      const std::string_view first = takeNumber(a);
      const std::string_view second = takeNumber(b);
      if (first != second) return std::pair(first.size(), first) < std::pair(second.size(), second);
      continue;
    }
    if (a.front() != b.front()) return a.front() < b.front();
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  return a.empty() == b.empty() ? tieBreak : a.empty();
}

std::vector<Timeline> timelinesOf(ScannedGraphs graphs, bool areNamed) {
  std::ranges::stable_sort(graphs, [](const ScannedGraph* a, const ScannedGraph* b) {
    if (a->file.native() == b->file.native()) return a->latestLine < b->latestLine;
    return isNaturallyBefore(a->file.native(), b->file.native());
  });
  std::vector<TimelineDraft> drafts = takeCompilerTimelines(graphs);
  const auto compilerCount = std::ssize(drafts);
  for (const ScannedGraphs& kernel : takeSeries(graphs, DumpStage::Dumper::kMosaic))
    std::ranges::move(mosaicTimelines(kernel), std::back_inserter(drafts));
  const auto folderOf = [&](const ScannedGraph& graph) {
    return areNamed ? "" : plainName(graph).parent_path().string();
  };
  for (ScannedGraphs& folder : groupsOf(graphs, folderOf)) {
    removeDoubtful(folder);
    if (!folder.empty()) drafts.push_back(plainTimeline(folder, folderOf(*folder.front())));
  }

  UniqueNames names;
  for (TimelineDraft& draft : drafts) draft.timeline.name = names.claim(draft.timeline.name);
  // Kernels and loose graphs beside a compiler's dump are not what it is opened for.
  const auto loose = drafts.begin() + compilerCount;
  std::ranges::stable_sort(drafts.begin(), loose, std::greater(), &TimelineDraft::size);
  std::ranges::stable_partition(drafts.begin(), loose, std::not_fn(drawsRandomNumbers));
  std::ranges::stable_sort(loose, drafts.end(), std::greater(), &TimelineDraft::size);
  std::vector<Timeline> timelines;
  timelines.reserve(drafts.size());
  for (TimelineDraft& draft : drafts) timelines.push_back(std::move(draft.timeline));
  return timelines;
}

}  // namespace opdiff
