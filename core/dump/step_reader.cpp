#include "core/dump/step_reader.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/dump/elided_values.h"
#include "core/dump/scan/file_kind.h"
#include "core/dump/scan/lone_stage.h"
#include "core/dump/stored_file.h"
#include "core/graph/module_builder.h"
#include "core/read/file_bytes.h"
#include "core/read/main_file.h"
#include "core/read/read_file.h"

namespace opdiff {
namespace {

// The two steps on show, and a neighbour on either side.
constexpr std::size_t kMostKept = 4;

bool mayHaveWeights(const std::filesystem::path& file) {
  return isSavedModelFile(file) || isNamedAsModel(file) || file.extension() == ".meta" || file.extension() == ".json";
}

// For a model in an archive that holds others too, or whose files have no fixed names.
std::shared_ptr<const Module> withAdviceToUnpack(const std::shared_ptr<const Module>& model) {
  const auto advise = [](ModuleBuilder& builder, NodeId /*node*/, const Gap& gap, Attribute& attribute) {
    if (gap.what != "weight" && gap.what != "asset") return;
    attribute.gap = builder.gap({gap.what, "it is read from an archive only if that holds one model; unpack it"});
  };
  return std::make_shared<const Module>(ModuleBuilder(model->copy(), {.onWithheld = advise}).finish());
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
  return storedBytes(*step.stored, stop);
}

std::optional<std::filesystem::path> stepPath(const Step& step) {
  if (step.stored->isOnDisk) return step.stored->name;
  return std::nullopt;
}

absl::StatusOr<LoadedStep> LoadedStep::of(const Step& step, const std::stop_token& stop) {
  LoadedStep loaded;
  loaded.name_ = step.stored->name;
  const bool isOnDisk = step.stored->isOnDisk;
  if (mayHaveWeights(loaded.name_) || (isOnDisk && startsAsModel(loaded.name_, headOf(loaded.name_))))
    loaded.modelPath_ = isOnDisk ? stepPath(step) : step.stored->archive;
  if (loaded.modelPath_) return loaded;
  OPDIFF_ASSIGN_OR_RETURN(loaded.bytes_, stepBytes(step, stop));
  if (step.proto.isExpected && elidesValues(loaded.bytes_)) loaded.proto_ = loadProto(step.proto, stop);
  return loaded;
}

Hash LoadedStep::hash() const {
  const Hash own = hashBytes(modelPath_ ? name_ : bytes_);
  if (!proto_) return own;
  return mixHash(own, proto_->ok() ? hashBytes(**proto_) : hashBytes(messageOf(proto_->status())));
}

absl::StatusOr<std::shared_ptr<const Module>> LoadedStep::read(const std::stop_token& stop) && {
  if (modelPath_) return readFile(*modelPath_, stop);
  const bool isModel = mayHaveWeights(name_) || startsAsModel(name_, bytes_.substr(0, kHeadBytes));
  OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, readBytes(name_, std::move(bytes_), stop));
  if (isModel) return withAdviceToUnpack(module);
  if (!proto_) return module;
  return withElidedValues(module, *std::move(proto_), stop);
}

absl::StatusOr<std::shared_ptr<const Module>> readStep(const Step& step, const std::stop_token& stop) {
  OPDIFF_ASSIGN_OR_RETURN(LoadedStep loaded, LoadedStep::of(step, stop));
  return std::move(loaded).read(stop);
}

absl::StatusOr<std::shared_ptr<const Module>> readFileWithProto(const std::filesystem::path& path,
                                                                const std::stop_token& stop) {
  OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, readFile(path, stop));
  const StageProto proto = withholdsConstants(*module) ? companionsBeside(path).proto : StageProto();
  if (!proto.isExpected) return module;
  return withElidedValues(module, loadProto(proto, stop), stop);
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
