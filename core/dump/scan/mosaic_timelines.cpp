// The kernels that Mosaic compiles for a TPU, as --xla_mosaic_dump_to writes them.
#include <absl/container/flat_hash_set.h>
#include <re2/re2.h>

#include <algorithm>
#include <tuple>

#include "core/dump/scan/timelines.h"

namespace opdiff {
namespace {

// A kernel is deserialised, as step 0, more than once before it is compiled.
bool goesOn(const ScannedGraph& last, const ScannedGraph& next) {
  const std::int64_t number = next.stage->rank.back();
  const std::int64_t lastNumber = last.stage->rank.back();
  if (lastNumber == 0) return number > 0 || last.size == next.size;
  return number > lastNumber;
}

}  // namespace

std::vector<TimelineDraft> mosaicTimelines(ScannedGraphs graphs) {
  static const RE2 kHash(R"(_[0-9a-f]{8}$)");
  std::ranges::stable_sort(graphs, {},
                           [](const ScannedGraph* graph) { return std::tie(graph->stage->rank, graph->time); });
  std::vector<TimelineDraft> drafts;
  const ScannedGraph* last = nullptr;
  absl::flat_hash_set<std::string> passes;
  for (const ScannedGraph* graph : graphs) {
    const DumpStage& stage = *graph->stage;
    const bool isNumbered = !stage.step.number.empty();
    const bool isFirst = last == nullptr || (isNumbered ? !goesOn(*last, *graph) : passes.contains(stage.step.pass));
    if (isFirst) {
      const std::string name = stage.series.empty() ? "kernel" : stage.series;
      drafts.push_back({{graph->file.parent_path() / (std::to_string(stage.rank.front()) + "-" + name), name, name}});
      RE2::Replace(&drafts.back().timeline.stem, kHash, "");
      passes.clear();
    }
    Step labels = stage.step;
    labels.followsGap = !isFirst && stage.rank.back() > last->stage->rank.back() + 1;
    drafts.back().add(*graph, std::move(labels));
    passes.insert(stage.step.pass);
    last = graph;
  }
  return drafts;
}

}  // namespace opdiff
