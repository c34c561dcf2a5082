#include "core/dump/step_reader.h"

#include <algorithm>

#include "core/base/platform.h"
#include "core/base/status.h"
#include "core/dump/content.h"
#include "core/dump/elided_values.h"
#include "core/dump/scan/file_kind.h"
#include "core/dump/scan/stage.h"
#include "core/read/file_bytes.h"
#include "core/read/read_file.h"

namespace opdiff {
namespace {

// The two steps on show, and a neighbour on either side.
constexpr std::size_t kMostKept = 4;

bool mayHaveWeights(const std::filesystem::path& file) {
  return isSavedModelFile(file) || file.extension() == ".meta" || file.extension() == ".json";
}

StageProto protoBeside(const std::filesystem::path& text) {
  const std::string name = text.filename();
  const std::optional<DumpStage> stage = stageOf(name);
  const bool isXlas = stage ? stage->dumper == DumpStage::Dumper::kXla : name.starts_with("module_");
  const std::optional<std::string> stem = isXlas && !isProtoFile(name) ? withoutEncoding(text) : std::nullopt;
  const std::optional<FileFacts> own = stem ? factsOf(text) : std::nullopt;
  if (!own) return {};
  for (const char* encoding : {".hlo.pb", ".pb", ".hlo.pbtxt", ".pbtxt"}) {
    for (const char* packing : {"", ".gz", ".xz", ".zst"}) {
      const std::string path = *stem + encoding + packing;
      if (const std::optional<FileFacts> facts = factsOf(path); facts && facts->isRegular) {
        return {fileContent(path), std::chrono::nanoseconds(facts->time - own->time)};
      }
    }
  }
  return {};
}

bool withholdsConstants(const Module& module) {
  for (NodeId node = 0; node < module.nodes().size(); ++node) {
    for (const Attribute& attribute : module.attributes(node)) {
      if (attribute.isWithheld() && attribute.facet == Facet::kConstant) return true;
    }
  }
  return false;
}

}  // namespace

absl::StatusOr<std::string> stepBytes(const Step& step, const std::stop_token& stop) {
  return withinMemory(step.content->name(), [&]() -> absl::StatusOr<std::string> {
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, step.content->load(stop));
    OPDIFF_RETURN_IF_ERROR(unpack(step.content->name(), bytes, stop));
    return bytes;
  });
}

std::optional<std::filesystem::path> stepPath(const Step& step) { return step.content->path(); }

absl::StatusOr<LoadedStep> LoadedStep::of(const Step& step, const std::stop_token& stop) {
  LoadedStep loaded;
  loaded.name_ = step.content->name();
  loaded.isModel_ = stepPath(step) && mayHaveWeights(loaded.name_);
  if (loaded.isModel_) return loaded;
  OPDIFF_ASSIGN_OR_RETURN(loaded.bytes_, stepBytes(step, stop));
  if (step.proto.content && elidesValues(loaded.bytes_)) loaded.proto_ = loadProto(step.proto, stop);
  return loaded;
}

Hash LoadedStep::hash() const {
  const Hash own = hashBytes(isModel_ ? name_ : bytes_);
  if (!proto_) return own;
  return mixHash(own, proto_->ok() ? hashBytes(**proto_) : static_cast<Hash>(proto_->status().code()));
}

absl::StatusOr<std::shared_ptr<const Module>> LoadedStep::read(const std::stop_token& stop) && {
  if (isModel_) return readFile(name_, stop);
  OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, readBytes(name_, std::move(bytes_), stop));
  if (!proto_) return module;
  return withElidedValues(std::move(module), *std::move(proto_), stop);
}

absl::StatusOr<std::shared_ptr<const Module>> readStep(const Step& step, const std::stop_token& stop) {
  OPDIFF_ASSIGN_OR_RETURN(LoadedStep loaded, LoadedStep::of(step, stop));
  return std::move(loaded).read(stop);
}

absl::StatusOr<std::shared_ptr<const Module>> readFileWithProto(const std::filesystem::path& path,
                                                                const std::stop_token& stop) {
  OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, readFile(path, stop));
  const StageProto proto = protoBeside(path);
  if (!proto.content || !withholdsConstants(*module)) return module;
  return withElidedValues(std::move(module), loadProto(proto, stop), stop);
}

absl::StatusOr<std::shared_ptr<const Module>> StepCache::read(const Step& step, const std::stop_token& stop) {
  const auto isThisStep = [&](const auto& kept) { return kept.first == step; };
  std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find_if(kept_, isThisStep); found != kept_.end()) {
    std::rotate(found, found + 1, kept_.end());
    return kept_.back().second;
  }
  lock.unlock();
  OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, readStep(step, stop));
  lock.lock();
  std::erase_if(kept_, isThisStep);
  if (kept_.size() == kMostKept) kept_.erase(kept_.begin());
  kept_.emplace_back(step, module);
  return module;
}

}  // namespace opdiff
