#include "core/dump/scan/stage.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

namespace opdiff {
namespace {

using Dumper = DumpStage::Dumper;

constexpr std::int64_t kLast = DumpStage::kLast;

// XLA's named stages in order, as they end: a backend may put its name in front. The numbered steps follow the first.
constexpr auto kXlaStages = std::to_array<std::string_view>({
    "before_optimizations",
    "after_optimizations_before_buffer_assignment",
    "after_optimizations",
    "after_optimizations_after_buffer_assignment",
    "after_codegen",
    "after_codegen_after_hlo_sanitization",
    kSnapshotPass,
});

// Grappler's passes in order, as they begin.
constexpr auto kGrapplerPasses = std::to_array<std::string_view>({
    "model_pruner",
    "tfg_optimizer",
    "implementation_selector",
    "function_optimizer",
    "common_subgraph_elimination",
    "debug_stripper",
    "constant_folding",
    "shape_optimizer",
    "auto_mixed_precision",
    "pin_to_host",
    "arithmetic_optimizer",
    "layout",
    "remapper",
    "loop_optimizer",
    "dependency_optimizer",
    "memory_optimizer",
    "autoparallel",
    "scoped_allocator_optimizer",
});

// The patterns below match a name without its extension.

std::optional<DumpStage> numberedXlaStage(const std::string& name) {
  // A module's own name can hold dots and numbers, so the stage is found from the right. A time may lead the name.
  static const RE2 kStep(R"(((?:\d+\.)?module_.+)\.(\d{4,9})\.([^.]*)\.(before|after)_(.*))");
  // It follows the name, which may end in a number, as PyTorch/XLA's do.
  static const RE2 kChangeList(R"(cl_\d+)");
  DumpStage stage{.dumper = Dumper::kXla};
  Step& step = stage.step;
  std::string when;
  std::string passes;
  if (!RE2::FullMatch(name, kStep, &stage.series, &step.number, &step.pipeline, &when, &passes) ||
      RE2::FullMatch(step.pipeline, kChangeList)) {
    return std::nullopt;
  }
  stage.rank = {0, std::stoi(step.number) + 1};
  constexpr std::string_view kNext = ".before_";
  if (const std::size_t next = passes.find(kNext); next != std::string::npos) {
    step.pass = passes.substr(0, next);
    stage.nextPass = passes.substr(next + kNext.size());
  } else {
    // A pass that dumps its own phases writes its name where the pipeline's would be.
    step.pass = std::exchange(step.pipeline, {});
    step.phase = when == "before" ? "before_" + passes : passes;
  }
  return stage;
}

std::optional<DumpStage> namedXlaStage(const std::string& name) {
  static const RE2 kNamed(R"((.+?)\.(?:sm_\d+\.|execution_\d+\.)?(\w+)(?:\.-?\d+)?)");
  DumpStage stage{.dumper = Dumper::kXla};
  std::string word;
  if (!RE2::FullMatch(name, kNamed, &stage.series, &word)) return std::nullopt;
  if (word.ends_with(kUnoptimisedSnapshotPass)) {
    stage.rank = {-1, 0};
    stage.step.pass = kUnoptimisedSnapshotPass;
    return stage;
  }
  const auto* found = std::ranges::find_if(kXlaStages, [&](std::string_view end) { return word.ends_with(end); });
  if (found == kXlaStages.end()) return std::nullopt;
  stage.rank = {found - kXlaStages.begin(), 0};
  stage.step.pass = *found;
  return stage;
}

std::int64_t placeOfGrapplerPass(std::string_view pass) {
  const auto* found = std::ranges::find_if(kGrapplerPasses, [pass](auto start) { return pass.starts_with(start); });
  return found == kGrapplerPasses.end() ? DumpStage::kUnknownPlace : 1 + (found - kGrapplerPasses.begin());
}

std::optional<DumpStage> grapplerStage(const std::string& name) {
  // The id is an address. A name that is dumped again gets a small number after it.
  static const RE2 kName(
      R"((before|after)_MetaOptimizer_(?:iteration_(\d{1,3})_(?:(.*?)_)??)?(\d{5,})(?:_(\d{1,4}))?)");
  DumpStage stage{.dumper = Dumper::kGrappler};
  std::string when;
  std::string iteration;
  std::string pass;
  std::string repeat;
  if (!RE2::FullMatch(name, kName, &when, &iteration, &pass, &stage.series, &repeat)) return std::nullopt;
  const std::int64_t bound = when == "before" ? 0 : kLast;
  const std::int64_t count = repeat.empty() ? 0 : std::stoi(repeat);
  if (iteration.empty()) {
    stage.rank = {bound, count};
    stage.step.pass = when + "_MetaOptimizer";
    return stage;
  }
  stage.rank = {count, std::stoi(iteration), pass.empty() ? bound : placeOfGrapplerPass(pass)};
  stage.step.pipeline = "iteration " + iteration;
  // The braces hold a list of options.
  stage.step.pass = pass.empty() ? (bound == 0 ? kPipelineStart : kPipelineEnd) : pass.substr(0, pass.find('{'));
  return stage;
}

std::optional<DumpStage> runtimeStage(const std::string& name) {
  // Each partition counts from 0 again, after the whole function is done.
  static const RE2 kName(R"((.+?)(?:_partition_(.+))?\.(\d{4,9})\.\w+\.([^.]+))");
  static const RE2 kPass(R"(after_opt_group_(\w+)_phase_\d+_(.+))");
  DumpStage stage{.dumper = Dumper::kRuntime};
  Step& step = stage.step;
  std::string tag;
  if (!RE2::FullMatch(name, kName, &stage.series, &stage.partition, &step.number, &tag)) return std::nullopt;
  stage.rank = {stage.partition.empty() ? 0 : 1, std::stoi(step.number)};
  if (!RE2::FullMatch(tag, kPass, &step.pipeline, &step.pass)) step.pass = tag;
  return stage;
}

std::optional<DumpStage> mosaicStage(const std::string& name) {
  // Older versions write no number, and no kernel.
  static const RE2 kName(R"((\d{1,19})-(?:(\d{1,9})-)?mosaic-dump-(.+?)(?:-py)?)");
  static const RE2 kKernelAndPass(R"((?:(.+?)-)??(?:(original|(?:pre|before)-.+)|(?:post|after)-(.+)))");
  DumpStage stage{.dumper = Dumper::kMosaic};
  Step& step = stage.step;
  std::int64_t time = 0;
  std::string rest;
  if (!RE2::FullMatch(name, kName, &time, &step.number, &rest)) return std::nullopt;
  std::string state;
  std::string pass;
  step.pass = RE2::FullMatch(rest, kKernelAndPass, &stage.series, &state, &pass) ? state + pass : rest;
  stage.rank = {time, step.number.empty() ? 0 : std::stoi(step.number)};
  return stage;
}

}  // namespace

std::optional<std::string> withoutEncoding(const std::string& file) {
  std::string_view name = file;
  const auto dropsOneOf = [&name](std::initializer_list<std::string_view> endings) {
    const auto* found = std::ranges::find_if(
        endings, [&](std::string_view ending) { return name.size() > ending.size() && name.ends_with(ending); });
    if (found != endings.end()) name.remove_suffix(found->size());
    return found != endings.end();
  };
  dropsOneOf({".gz", ".bz2", ".xz", ".zst"});
  if (!dropsOneOf({".txt", ".hlo", ".pb", ".pbtxt"})) return std::nullopt;
  dropsOneOf({".hlo"});
  return std::string(name);
}

std::string withoutDumpTime(std::string name) {
  static const RE2 kTime(R"(^\d+\.module_)");
  RE2::Replace(&name, kTime, "module_");
  return name;
}

std::string moduleIdOf(const std::filesystem::path& file) {
  const std::string name = withoutDumpTime(file.filename());
  return name.substr(0, name.find('.'));
}

std::string moduleNameOf(std::string series) {
  static const RE2 kChangeList(R"(\.cl_\d+$)");
  static const RE2 kId(R"(^(?:\d+\.)?module_\d+(?:\.|$))");
  RE2::Replace(&series, kChangeList, "");
  RE2::Replace(&series, kId, "");
  return series;
}

bool isProtoFile(const std::string& file) {
  static const RE2 kProto(R"(\.(?:pb|pbtxt)(?:\.gz|\.bz2|\.xz|\.zst)?$)");
  return RE2::PartialMatch(file, kProto);
}

std::optional<DumpStage> stageOf(std::string_view fileName) {
  const std::optional<std::string> name = withoutEncoding(std::string(fileName));
  if (!name) return std::nullopt;
  for (const auto parse : {mosaicStage, numberedXlaStage, namedXlaStage, grapplerStage, runtimeStage}) {
    if (std::optional<DumpStage> stage = parse(*name)) return stage;
  }
  return std::nullopt;
}

std::partial_ordering compareStages(const DumpStage& a, const DumpStage& b) {
  if (a.dumper != b.dumper) return std::partial_ordering::unordered;
  const auto [inA, inB] = std::ranges::mismatch(a.rank, b.rank);
  if (inA == a.rank.end() || inB == b.rank.end()) return a.rank.size() <=> b.rank.size();
  // An unknown pass still lies between the start and the end of its iteration.
  const auto [low, high] = std::minmax(*inA, *inB);
  if (low == DumpStage::kUnknownPlace && high == 0) return *inB <=> *inA;
  if (low == DumpStage::kUnknownPlace && high != kLast) return std::partial_ordering::unordered;
  return *inA <=> *inB;
}

}  // namespace opdiff
