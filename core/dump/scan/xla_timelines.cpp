// XLA's modules, each led by the StableHLO that JAX made it from.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/dump/scan/companions.h"
#include "core/dump/scan/timelines.h"
#include "core/dump/scan/xla_compilations.h"
#include "core/read/hlo/interface.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

// Everything that was dumped under one module's name, in the order of compiling.
struct Namesakes {
  std::vector<XlaCompilation> modules;
  // What JAX writes into XLA's folder: "module_0001.jit_f/module.mlir", or formerly "jit_f_TIME/module.mlir".
  ScannedGraphs inputs;
  // What JAX_DUMP_IR_TO writes, for each compile and each export.
  ScannedGraphs compiles;
  ScannedGraphs exports;
};

// --xla_dump_hlo_to_subfolder writes to DUMP/NAME/HOST_PID. Gives DUMP and HOST_PID, or `folder` and nothing.
std::pair<fs::path, fs::path> dumpAndProcessOf(const fs::path& folder, const std::string& name) {
  static const RE2 kProcess(R"(.*_\d+)");
  if (folder.filename() == name) return {folder.parent_path(), ""};
  if (folder.parent_path().filename() != name || !RE2::FullMatch(folder.filename().native(), kProcess))
    return {folder, ""};
  return {folder.parent_path().parent_path(), folder.filename()};
}

// For each stage, whether the file numbered just before it is missing. XLA fails to write one whose name is too long
// only by its extension.
std::vector<bool> missingPredecessors(const ScannedGraphs& stages) {
  std::vector<bool> areMissing(stages.size());
  for (std::size_t i = 1; i < stages.size(); ++i) {
    const std::vector<std::int64_t>& rank = stages[i]->stage->rank;
    areMissing[i] = rank.front() == 0 && rank.back() > stages[i - 1]->stage->rank.back() + 1;
  }
  return areMissing;
}

// Asked for every pass, XLA dumps the start of each pipeline, and leaves out only passes that change nothing.
bool hasEveryPass(const ScannedGraphs& stages, const std::vector<bool>& followsMissing) {
  absl::flat_hash_set<std::string_view> started;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Step& step = stages[i]->stage->step;
    if (step.pass == kPipelineStart || (followsMissing[i] && !started.empty())) started.insert(step.pipeline);
    if (!step.pipeline.empty() && !started.contains(step.pipeline)) return false;
  }
  return true;
}

// For each stage that starts a pipeline, the pass of another name that runs it: one that was announced just before, and
// that ends when the outer pipeline next shows up.
std::vector<std::string_view> enclosingPasses(const ScannedGraphs& stages) {
  std::vector<std::string_view> passes(stages.size());
  absl::flat_hash_map<std::string_view, std::size_t> lastOfPipeline;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Step& step = stages[i]->stage->step;
    const std::size_t last = std::exchange(lastOfPipeline.try_emplace(step.pipeline, i).first->second, i);
    if (last + 1 >= i || stages[last]->stage->nextPass != step.pass) continue;
    const Step& inner = stages[last + 1]->stage->step;
    if (inner.pass == kPipelineStart && inner.pipeline != step.pass) passes[last + 1] = step.pass;
  }
  return passes;
}

class XlaSorter {
 public:
  explicit XlaSorter(const ScannedGraphs& graphs) : companions_(graphs) {}

  // False if the graph is neither XLA's nor JAX's.
  bool take(const ScannedGraph& graph) {
    static const RE2 kInput(R"((?:(.*)/)?([^/]+)_\d{10,}/module\.mlir)");
    static const RE2 kInputWithId(R"((?:(.*)/)?(module_\d{4,}\.[^/]+)/module\.mlir)");
    static const RE2 kDumpedIr(R"((?:(.*)/)?jax_ir\d+_([^/]+)_([a-z]+)\.mlir(?:bc)?)");
    static const RE2 kOtherStage(R"((?:.*/)?((?:\d+\.)?module_\d{4,}(?:\.[^/]+)?)\.((?:before|after)_\w+))");
    if (graph.stage && graph.stage->dumper != DumpStage::Dumper::kXla) return false;
    std::string folder;
    std::string name;
    std::string word;
    if (graph.line > 0) return false;
    if (graph.isCompanion) return true;
    if (graph.stage) {
      if (!companions_.isSecond(graph)) stages_.push_back({&graph, graph.stage->series});
    } else if (RE2::FullMatch(graph.file.native(), kInputWithId, &folder, &name)) {
      byName_[{folder, moduleNameOf(name)}].inputs.push_back(&graph);
    } else if (RE2::FullMatch(graph.file.native(), kInput, &folder, &name)) {
      byName_[{folder, name}].inputs.push_back(&graph);
    } else if (RE2::FullMatch(graph.file.native(), kDumpedIr, &folder, &name, &word)) {
      Namesakes& namesakes = byName_[{folder, name}];
      (word == "compile" ? namesakes.compiles : namesakes.exports).push_back(&graph);
    } else if (RE2::FullMatch(withoutEncoding(graph.file).value_or(""), kOtherStage, &name, &word)) {
      if (!companions_.isSecond(graph)) stages_.push_back({&graph, name, word});
    } else {
      return false;
    }
    return true;
  }

  // Takes from `others` the further copies that XLA writes of a module.
  std::vector<TimelineDraft> timelines(ScannedGraphs& others) && {
    for (XlaCompilation& module : compilationsOf(stages_)) {
      std::vector<XlaCompilation>& modules = byName_[{module.folder, module.name}].modules;
      if (modules.empty()) ++folderCounts_[module.name];
      modules.push_back(std::move(module));
    }
    for (auto& [key, namesakes] : byName_) takeInputsFromAbove(key.first, key.second, namesakes);
    for (auto& [key, namesakes] : byName_) addTimelines(key.first, key.second, namesakes);
    std::erase_if(others, [&](const ScannedGraph* graph) { return takeCopy(*graph); });
    return std::move(drafts_);
  }

 private:
  // JAX's input stays outside XLA's subfolders. Several processes overwrite each other's, so it is none's.
  void takeInputsFromAbove(const fs::path& folder, const std::string& name, Namesakes& namesakes) {
    if (namesakes.modules.empty() || folderCounts_.at(name) > 1) return;
    const auto above = byName_.find({dumpAndProcessOf(folder, name).first, name});
    if (above == byName_.end() || !above->second.modules.empty()) return;
    if (namesakes.inputs.empty()) namesakes.inputs.swap(above->second.inputs);
    if (namesakes.compiles.empty()) namesakes.compiles.swap(above->second.compiles);
  }

  // A TPU repeats each module among its LLO files, and --xla_dump_latency_hiding_schedule beside its schedule.
  bool takeCopy(const ScannedGraph& graph) {
    static const RE2 kBesideLlo(R"(\d{10,}-TLP-hlo)");
    const fs::path stem = withoutEncoding(graph.file.filename()).value_or("");
    if (stem.extension() == ".schedule") return folderCounts_.contains(stem.stem().native());
    if (graph.moduleName.empty() || !RE2::FullMatch(stem.native(), kBesideLlo)) return false;
    if (folderCounts_.contains(graph.moduleName)) return true;
    const std::string name = hlo::shownModuleName(graph.moduleName);
    drafts_.push_back({{graph.file.parent_path() / stem, name, name}});
    drafts_.back().add(graph, {.pass = std::string(kOptimisedPass)});
    return true;
  }

  // The ranks of one job compile the same modules, each into a folder of its own.
  std::string nameOf(const XlaCompilation& module) const {
    auto [place, process] = dumpAndProcessOf(module.folder, module.name);
    if (!process.empty()) place /= process;
    const bool needsPlace = folderCounts_.at(module.name) > 1 && !place.empty();
    return hlo::shownModuleName(module.name) + (needsPlace ? " in " + place.string() : "");
  }

  void addTimelines(const fs::path& folder, const std::string& name, const Namesakes& namesakes) {
    // Both lists hold the same programs, but a cache hit may leave one out of either. Order pairs only a full list.
    const std::size_t count = namesakes.modules.size();
    const ScannedGraphs& inputs = namesakes.inputs;
    const ScannedGraphs& ordered = inputs.size() == count ? inputs : namesakes.compiles;
    absl::flat_hash_map<std::string, const ScannedGraph*> byId;
    for (const ScannedGraph* input : inputs) byId[moduleIdOf(input->file.parent_path())] = input;
    absl::flat_hash_set<const ScannedGraph*> used;
    for (std::size_t i = 0; i < count; ++i) {
      const ScannedGraph* input = byId[moduleIdOf(namesakes.modules[i].series)];
      if (input == nullptr && ordered.size() == count) input = ordered[i];
      if (input != nullptr) used.insert(input);
      addModule(namesakes.modules[i], input);
    }

    // The rest show how one function changed from one trace to the next.
    ScannedGraphs rest = namesakes.compiles.size() >= inputs.size() ? namesakes.compiles : inputs;
    if (rest.size() == used.size()) rest.clear();
    std::erase_if(rest, [&](const ScannedGraph* graph) { return used.contains(graph); });
    rest.insert(rest.end(), namesakes.exports.begin(), namesakes.exports.end());
    if (rest.empty()) return;
    std::ranges::sort(rest, isNaturallyBefore, [](const ScannedGraph* graph) -> auto& { return graph->file.native(); });
    const std::string label = count == 0 ? name : name + " (StableHLO)";
    drafts_.push_back({{folder / ("jax_ir_" + name), label, label}});
    for (const ScannedGraph* graph : rest) {
      static const RE2 kNumberAndStage(R"(jax_ir(\d+)_.*_([a-z]+)\.\w+)");
      Step labels{.pass = std::string(kInputPass), .startsAnew = true};
      RE2::FullMatch(graph->file.filename().native(), kNumberAndStage, &labels.number, &labels.phase);
      add(*graph, std::move(labels), drafts_.back());
    }
  }

  void addModule(const XlaCompilation& module, const ScannedGraph* input) {
    TimelineDraft draft{{.id = module.folder / module.series,
                         .name = nameOf(module),
                         .stem = hlo::shownModuleName(module.name),
                         .isUnfinished = !module.isFinished()}};
    if (input != nullptr) add(*input, {.pass = std::string(kInputPass)}, draft);
    // The first that the compiler wrote sets it.
    draft.size = 0;

    const ScannedGraphs& stages = module.stages;
    const std::vector<XlaStage>& others = module.unknownStages;
    auto other = others.begin();
    const std::vector<bool> followsMissing = missingPredecessors(stages);
    const bool hasGaps = !hasEveryPass(stages, followsMissing);
    std::string_view announced;
    const std::vector<std::string_view> enclosing = enclosingPasses(stages);
    for (std::size_t i = 0; i < stages.size(); ++i) {
      const ScannedGraph& stage = *stages[i];
      const bool isFinal = stage.stage->rank.front() > 0;
      for (; i > 0 && other != others.end() && (isFinal || other->graph->time < stage.time); ++other)
        add(*other->graph, {.pass = other->unknownPass}, draft);
      Step labels = stage.stage->step;
      labels.within = enclosing[i];
      labels.followsGap = (hasGaps || followsMissing[i]) && !labels.pipeline.empty() && labels.pass != announced &&
                          labels.within.empty();
      announced = stage.stage->nextPass;
      add(stage, std::move(labels), draft);
    }
    for (; other != others.end(); ++other) add(*other->graph, {.pass = other->unknownPass}, draft);
    // JAX's options lie beside the input and XLA's beside the stages, and both hold for the whole compilation.
    OptionFiles options;
    for (Step& step : draft.timeline.steps) options.merge(step.options);
    for (Step& step : draft.timeline.steps) step.options = options;
    drafts_.push_back(std::move(draft));
  }

  void add(const ScannedGraph& graph, Step labels, TimelineDraft& draft) const {
    companions_.complete(graph, labels);
    draft.add(graph, std::move(labels));
  }

  Companions companions_;
  // By folder and name.
  std::map<std::pair<std::string, std::string>, Namesakes> byName_;
  std::vector<XlaStage> stages_;
  // By a module's name: how many folders have stages of it.
  absl::flat_hash_map<std::string, int> folderCounts_;
  std::vector<TimelineDraft> drafts_;
};

}  // namespace

std::vector<TimelineDraft> takeXlaTimelines(ScannedGraphs& graphs) {
  XlaSorter sorter(graphs);
  std::erase_if(graphs, [&](const ScannedGraph* graph) { return sorter.take(*graph); });
  return std::move(sorter).timelines(graphs);
}

}  // namespace opdiff
