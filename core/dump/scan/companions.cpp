#include "core/dump/scan/companions.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "core/dump/scan/cost_files.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

const RE2& patchPattern() {
  static const RE2 kPatch(R"((.+)\.patch-(first|\d{4,9}))");
  return kPatch;
}

// Captures the series and the kind. A TPU writes the flag file and the .txt files, and a GPU config.pbtxt if asked.
const RE2& optionsPattern() {
  static const RE2 kOptions(R"((?:\d+\.)?(module_\d{4,}(?:\..+)?)\.(debug_options|flagfile|config\.pbtxt|)"
                            R"((?:tpu_comp_env|hlo_module_config|execution_options)\.txt)(?:\.gz|\.bz2|\.xz|\.zst)?)");
  return kOptions;
}

// JAX writes them beside the input, which it calls module.mlir.
bool isInputOptions(const std::string& name) {
  static const RE2 kName(R"(compile_options\.(?:pb|textproto)(?:\.gz|\.bz2|\.xz|\.zst)?)");
  return RE2::FullMatch(name, kName);
}

std::string moduleKeyOf(const fs::path& file) { return file.parent_path() / moduleIdOf(file); }

std::string seriesKeyOf(const ScannedGraph& graph) {
  return graph.file.parent_path() / withoutDumpTime(graph.stage->series);
}

std::string baseLabelOf(const DumpStage& stage) {
  if (!stage.step.number.empty()) return stage.step.number;
  return stage.rank.front() == 0 ? "first" : stage.step.pass;
}

}  // namespace

bool isCompanionFile(const std::string& name) {
  return RE2::FullMatch(name, optionsPattern()) || isInputOptions(name) || isAssignmentFile(name) ||
         (moduleIdOf(name).starts_with("module_") && RE2::FullMatch(name, patchPattern()));
}

fs::path patchPath(const fs::path& proto, const DumpStage& base) {
  return withoutEncoding(proto).value_or(proto) + ".patch-" + baseLabelOf(base);
}

Companions::Companions(std::span<const ScannedGraph* const> files) {
  for (const ScannedGraph* file : files) {
    std::string patched;
    std::string label;
    const std::string name = file->file.filename();
    if (std::string series, kind; RE2::FullMatch(name, optionsPattern(), &series, &kind)) {
      options_[moduleKeyOf(file->file)].push_back({series, kind, file->stored});
    } else if (isInputOptions(name)) {
      options_[moduleKeyOf(file->file.parent_path() / "module")].push_back(
          {"module", std::string(kInputOptions), file->stored});
    } else if (const std::optional<std::string> stem = withoutEncoding(file->file)) {
      const bool isProto = isProtoFile(file->file);
      const ScannedGraph*& first = isProto ? byStem_[*stem].proto : byStem_[*stem].text;
      if (first == nullptr) first = file;
      if (isProto && file->stage) protos_[seriesKeyOf(*file)].try_emplace(baseLabelOf(*file->stage), file);
    } else if (RE2::FullMatch(file->file.native(), patchPattern(), &patched, &label)) {
      byStem_[patched].patch = file;
      byStem_[patched].baseLabel = label;
    }
  }
  for (auto& [key, options] : options_)
    std::ranges::stable_sort(options, std::greater(), [](const OptionFile& file) { return file.series.size(); });
}

bool Companions::isSecond(const ScannedGraph& graph) const {
  const Encodings files = encodingsOf(graph);
  return isProtoFile(graph.file) && (files.text != nullptr || files.proto != &graph);
}

void Companions::complete(const ScannedGraph& graph, Step& step) const {
  step.proto = protoOf(graph);
  step.options = optionsOf(graph);
}

Companions::Encodings Companions::encodingsOf(const ScannedGraph& graph) const {
  const auto found = byStem_.find(withoutEncoding(graph.file).value_or(""));
  return found == byStem_.end() ? Encodings{} : found->second;
}

StageProto Companions::protoOf(const ScannedGraph& graph) const {
  if (isProtoFile(graph.file)) return {};
  const Encodings files = encodingsOf(graph);
  const auto delayOf = [&](const ScannedGraph& file) { return std::chrono::nanoseconds(file.time - graph.time); };
  if (files.proto != nullptr) return {files.proto->stored, delayOf(*files.proto), nullptr, true};
  const auto others = graph.stage ? protos_.find(seriesKeyOf(graph)) : protos_.end();
  if (others == protos_.end()) return {};
  const auto base = others->second.find(files.baseLabel);
  if (files.patch == nullptr || base == others->second.end()) return {.isExpected = true};
  return {files.patch->stored, delayOf(*files.patch), base->second->stored, true};
}

// XLA leaves the module's name out of a file's name that would grow too long, so either file may lack it.
OptionFiles Companions::optionsOf(const ScannedGraph& graph) const {
  const auto found = options_.find(moduleKeyOf(graph.file));
  if (found == options_.end()) return {};
  const std::string name = withoutDumpTime(graph.file.filename());
  const bool isNameless = graph.stage && moduleNameOf(graph.stage->series).empty();
  OptionFiles files;
  for (const OptionFile& file : found->second) {
    if (isNameless || moduleNameOf(file.series).empty() || name.starts_with(file.series + "."))
      files.try_emplace(file.kind, file.stored);
  }
  return files;
}

}  // namespace opdiff
