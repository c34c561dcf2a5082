// Puts scanned graphs in timelines, by the naming rules of whatever dumped them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/dump/scan/scan_files.h"
#include "core/dump/timeline.h"

namespace opdiff {

using ScannedGraphs = std::vector<const ScannedGraph*>;

ScannedGraphs pointersTo(const std::vector<ScannedGraph>& scanned);

struct TimelineDraft {
  // Its name need not be unique yet.
  Timeline timeline;
  // Of the first step that the compiler itself wrote.
  std::uint64_t size = 0;

  // `labels` gives the pass and the like.
  void add(const ScannedGraph& graph, Step labels);
  // For a graph with a stage.
  void add(const ScannedGraph& graph) { add(graph, graph.stage->step); }
};

class UniqueNames {
 public:
  // "jit_f", and the next time "jit_f #2".
  std::string claim(const std::string& wanted);

 private:
  absl::flat_hash_map<std::string, int> uses_;
};

// Named, and in the order of Dump::timelines. `areNamed` says that the user picked the files, so their folders do not
// part them.
std::vector<Timeline> timelinesOf(ScannedGraphs graphs, bool areNamed);

// Numbers compare by value: "step2" comes before "step10".
bool isNaturallyBefore(std::string_view a, std::string_view b);

// The ones below take graphs in natural order, and give timelines in the order of compiling as far as it is known.

// Takes from `graphs` the stages of XLA's modules and the StableHLO that JAX dumped.
std::vector<TimelineDraft> takeXlaTimelines(ScannedGraphs& graphs);

// `graphs` share a folder and a kernel's name, which may have been compiled several times.
std::vector<TimelineDraft> mosaicTimelines(ScannedGraphs graphs);

// The stem of all of Grappler's timelines, whose files do not say what they hold.
inline constexpr const char* kGrapplerStem = "grappler";

// `graphs` share a folder and an id.
std::vector<TimelineDraft> grapplerTimelines(const ScannedGraphs& graphs);

// Names Grappler's timelines after their functions, as far as their first steps tell. It reads those, unless they are
// the ones that `earlier` has.
void nameGrapplerTimelines(std::span<Timeline> timelines, std::span<const Timeline> earlier,
                           const std::stop_token& stop);

}  // namespace opdiff
