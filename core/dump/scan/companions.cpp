#include "core/dump/scan/companions.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <system_error>

#include "core/base/platform.h"
#include "core/dump/stored_file.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

const RE2& patchPattern() {
  static const RE2 kPatch(R"((.+)\.patch-(first|\d{4,9}))");
  return kPatch;
}

// "module_0001.jit_f" for that module's options, and nothing for any other file.
std::optional<std::string> seriesOfOptions(const std::string& name) {
  static const RE2 kOptions(R"((?:\d+\.)?(module_\d{4,}(?:\..+)?)\.debug_options(?:\.gz|\.xz|\.zst)?)");
  std::string series;
  return RE2::FullMatch(name, kOptions, &series) ? std::optional(std::move(series)) : std::nullopt;
}

// "module_0001"
std::string moduleIdOf(const fs::path& file) {
  const std::string name = withoutDumpTime(file.filename());
  return name.substr(0, name.find('.'));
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
  return seriesOfOptions(name) || (moduleIdOf(name).starts_with("module_") && RE2::FullMatch(name, patchPattern()));
}

fs::path patchPath(const fs::path& proto, const DumpStage& base) {
  return withoutEncoding(proto).value_or(proto) + ".patch-" + baseLabelOf(base);
}

Companions::Companions(std::span<const ScannedGraph* const> files) {
  for (const ScannedGraph* file : files) {
    std::string patched;
    std::string label;
    if (const std::optional<std::string> stem = withoutEncoding(file->file)) {
      const bool isProto = isProtoFile(file->file);
      const ScannedGraph*& first = isProto ? byStem_[*stem].proto : byStem_[*stem].text;
      if (first == nullptr) first = file;
      if (isProto && file->stage) protos_[seriesKeyOf(*file)].try_emplace(baseLabelOf(*file->stage), file);
    } else if (RE2::FullMatch(file->file.native(), patchPattern(), &patched, &label)) {
      byStem_[patched].patch = file;
      byStem_[patched].baseLabel = label;
    } else if (seriesOfOptions(file->file.filename())) {
      options_[moduleKeyOf(file->file)].push_back(file);
    }
  }
}

bool Companions::isSecond(const ScannedGraph& graph) const {
  const Encodings files = encodingsOf(graph);
  return isProtoFile(graph.file) && (files.text != nullptr || files.proto != &graph);
}

void Companions::complete(const ScannedGraph& graph, Step& step) const {
  step.proto = protoOf(graph);
  if (const ScannedGraph* options = optionsOf(graph)) step.options = options->stored;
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
const ScannedGraph* Companions::optionsOf(const ScannedGraph& graph) const {
  const auto found = options_.find(moduleKeyOf(graph.file));
  if (found == options_.end()) return nullptr;
  const std::string name = withoutDumpTime(graph.file.filename());
  const bool isNameless = graph.stage && withoutDumpTime(graph.stage->series) == moduleIdOf(graph.file);
  const ScannedGraph* best = nullptr;
  for (const ScannedGraph* options : found->second) {
    const bool fits = isNameless || name.starts_with(seriesOfOptions(options->file.filename()).value_or("") + ".");
    if (fits && (best == nullptr || options->file.native().size() > best->file.native().size())) best = options;
  }
  return best;
}

Step companionsBeside(const fs::path& file) {
  const std::string id = moduleIdOf(file);
  const std::optional<DumpStage> stage = stageOf(file.filename().native());
  if (stage ? stage->dumper != DumpStage::Dumper::kXla : !id.starts_with("module_")) return {};
  std::vector<ScannedGraph> scanned;
  std::error_code error;
  for (fs::directory_iterator entry(file.has_parent_path() ? file.parent_path() : ".", error), end;
       !error && entry != end; entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (name.native().find(id) == std::string::npos) continue;
    if (const std::optional<FileFacts> facts = factsOf(entry->path()); facts && facts->isRegular)
      scanned.push_back({name, facts->size, facts->time, diskFile(entry->path()), stageOf(name.native())});
  }
  std::ranges::sort(scanned, {}, &ScannedGraph::file);
  std::vector<const ScannedGraph*> files;
  files.reserve(scanned.size());
  for (const ScannedGraph& each : scanned) files.push_back(&each);
  Step step;
  if (const auto own = std::ranges::find(scanned, file.filename(), &ScannedGraph::file); own != scanned.end())
    Companions(files).complete(*own, step);
  return step;
}

}  // namespace opdiff
