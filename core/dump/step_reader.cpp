#include "core/dump/step_reader.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/dump/content.h"
#include "core/read/file_bytes.h"
#include "core/read/read_file.h"

namespace opdiff {
namespace {

// The two steps on show, and a neighbour on either side.
constexpr std::size_t kMostKept = 4;

}  // namespace

absl::StatusOr<std::string> stepBytes(const Step& step, const std::stop_token& stop) {
  return withinMemory(step.content->name(), [&]() -> absl::StatusOr<std::string> {
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, step.content->load(stop));
    OPDIFF_RETURN_IF_ERROR(unpack(step.content->name(), bytes, stop));
    return bytes;
  });
}

std::optional<std::filesystem::path> stepPath(const Step& step) { return step.content->path(); }

absl::StatusOr<std::shared_ptr<const Module>> readStep(const Step& step, const std::stop_token& stop) {
  OPDIFF_ASSIGN_OR_RETURN(std::string bytes, stepBytes(step, stop));
  return readBytes(step.content->name(), std::move(bytes), stop);
}

absl::StatusOr<std::shared_ptr<const Module>> StepCache::read(const Step& step, const std::stop_token& stop) {
  const auto isThisStep = [&](const auto& kept) { return kept.first == step.content; };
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
  kept_.emplace_back(step.content, module);
  return module;
}

}  // namespace opdiff
