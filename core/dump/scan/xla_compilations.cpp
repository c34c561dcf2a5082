#include "core/dump/scan/xla_compilations.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

namespace opdiff {
namespace {

namespace fs = std::filesystem;

using XlaStages = std::vector<XlaStage>;

struct NaturalOrder {
  bool operator()(const std::string& a, const std::string& b) const { return isNaturallyBefore(a, b); }
};

bool isSnapshotFile(const ScannedGraph* graph) {
  return graph->stage && graph->stage->step.pass.ends_with(kSnapshotPass);
}

bool hasPass(const ScannedGraphs& stages, std::string_view pass) {
  return std::ranges::any_of(stages, [&](const ScannedGraph* graph) { return graph->stage->step.pass == pass; });
}

// By folder and series. A file without its module's name goes with the longest name that has its number.
std::map<std::string, XlaStages, NaturalOrder> stagesByModule(const XlaStages& stages) {
  const auto idOf = [](const XlaStage& stage) { return stage.graph->file.parent_path() / moduleIdOf(stage.series); };
  absl::flat_hash_map<std::string, std::string> longest;
  for (const XlaStage& stage : stages) {
    std::string& series = longest[idOf(stage).native()];
    if (std::string own = withoutDumpTime(stage.series); own.size() > series.size()) series = std::move(own);
  }
  std::map<std::string, XlaStages, NaturalOrder> modules;
  for (const XlaStage& stage : stages) {
    const bool isNameless = moduleNameOf(stage.series).empty();
    const std::string series = isNameless ? longest[idOf(stage).native()] : withoutDumpTime(stage.series);
    modules[stage.graph->file.parent_path() / series].push_back(stage);
  }
  return modules;
}

// Some versions put a new time before each of a module's files, so times part them only if a stage comes twice. The
// keys are the times with their dot, or empty.
std::map<std::string, XlaStages, NaturalOrder> stagesByProcess(XlaStages stages) {
  const auto timeOf = [](const XlaStage& stage) {
    return stage.series.substr(0, stage.series.size() - withoutDumpTime(stage.series).size());
  };
  std::map<std::vector<std::int64_t>, std::string> times;
  const bool repeats = std::ranges::any_of(stages, [&](const XlaStage& stage) {
    const std::optional<DumpStage>& known = stage.graph->stage;
    return known && !isSnapshotFile(stage.graph) &&
           times.try_emplace(known->rank, timeOf(stage)).first->second != timeOf(stage);
  });
  std::map<std::string, XlaStages, NaturalOrder> processes;
  for (XlaStage& stage : stages) {
    if (!repeats || !isSnapshotFile(stage.graph)) processes[repeats ? timeOf(stage) : ""].push_back(std::move(stage));
  }
  return processes;
}

// Each execution writes a snapshot, and one is kept only if no stage has the same graph.
void sortStages(ScannedGraphs& stages) {
  std::ranges::stable_sort(stages, {}, [](const ScannedGraph* graph) { return std::tie(graph->stage->rank); });
  bool hasFirst = hasPass(stages, kUnoptimisedPass);
  bool hasLast = !std::ranges::all_of(stages, isSnapshotFile);
  ScannedGraphs kept;
  for (const ScannedGraph* graph : stages) {
    if (!isSnapshotFile(graph) || !std::exchange(graph->stage->step.pass == kSnapshotPass ? hasLast : hasFirst, true))
      kept.push_back(graph);
  }
  stages = std::move(kept);
}

XlaCompilation compilationOf(const fs::path& folder, const std::string& series, const XlaStages& stages) {
  XlaCompilation compilation{folder, series, moduleNameOf(series)};
  for (const XlaStage& stage : stages) {
    if (compilation.name.empty()) compilation.name = stage.graph->moduleName;
    if (stage.graph->stage) {
      compilation.stages.push_back(stage.graph);
    } else {
      compilation.unknownStages.push_back(stage);
    }
  }
  if (compilation.name.empty()) compilation.name = moduleIdOf(series);
  sortStages(compilation.stages);
  std::ranges::sort(compilation.unknownStages, {}, [](const XlaStage& stage) {
    return std::tuple(stage.graph->time, stage.unknownPass.starts_with("after"), stage.unknownPass);
  });
  return compilation;
}

// A module that comes from a cache has no first stage either, so it takes passes or a TPU's change list to tell.
bool mayContinueAnother(const XlaCompilation& module) {
  if (hasPass(module.stages, kUnoptimisedPass) || std::ranges::any_of(module.stages, isSnapshotFile)) return false;
  return module.series.find(".cl_") != std::string::npos ||
         std::ranges::any_of(module.stages,
                             [](const ScannedGraph* graph) { return !graph->stage->step.number.empty(); });
}

// A pass that replaces the module, as a TPU's x64-rewriter and partitioner do, leaves the first number unfinished.
class Continuations {
 public:
  void add(XlaCompilation module) {
    Namesakes& namesakes = byName_[(module.folder / module.name).string()];
    const bool isRest = mayContinueAnother(module);
    // Of several that were compiled at once, nothing tells which goes on.
    if (isRest && namesakes.begun.size() == 1) namesakes.continued = std::exchange(namesakes.begun, {}).front();
    if (isRest && namesakes.begun.empty() && namesakes.continued) {
      XlaCompilation& whole = compilations_[*namesakes.continued];
      std::ranges::copy(module.stages, std::back_inserter(whole.stages));
      std::ranges::move(module.unknownStages, std::back_inserter(whole.unknownStages));
      if (whole.isFinished()) namesakes.continued.reset();
      return;
    }
    namesakes.continued.reset();
    if (isRest) namesakes.begun.clear();
    if (hasPass(module.stages, kUnoptimisedPass) && !module.isFinished())
      namesakes.begun.push_back(compilations_.size());
    compilations_.push_back(std::move(module));
  }

  std::vector<XlaCompilation> take() && { return std::move(compilations_); }

 private:
  // Unfinished compilations, by index.
  struct Namesakes {
    // Those that are still in their first module.
    std::vector<std::size_t> begun;
    // The one that the last module went on with.
    std::optional<std::size_t> continued;
  };

  std::vector<XlaCompilation> compilations_;
  absl::flat_hash_map<std::string, Namesakes> byName_;
};

}  // namespace

bool XlaCompilation::isFinished() const { return !stages.empty() && stages.back()->stage->rank.front() != 0; }

std::vector<XlaCompilation> compilationsOf(const std::vector<XlaStage>& stages) {
  Continuations compilations;
  for (auto& [key, ofModule] : stagesByModule(stages)) {
    const fs::path module = key;
    for (const auto& [time, own] : stagesByProcess(std::move(ofModule)))
      compilations.add(compilationOf(module.parent_path(), time + module.filename().string(), own));
  }
  return std::move(compilations).take();
}

}  // namespace opdiff
