#include "app/cli/capture_pruner.h"

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "core/base/platform.h"
#include "core/dump/elided_values.h"
#include "core/dump/scan/stage.h"
#include "core/read/file_bytes.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLargestKept = 256 << 10;
constexpr std::chrono::milliseconds kPause{200};

std::vector<fs::path> protosIn(const fs::path& folder) {
  std::vector<fs::path> protos;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (isProtoFile(entry->path())) protos.push_back(entry->path());
  }
  return protos;
}

bool isOfXlaPass(const std::string& name) {
  const std::optional<DumpStage> stage = stageOf(name);
  return stage && stage->dumper == DumpStage::Dumper::kXla && !stage->step.number.empty();
}

}  // namespace

ProtoPruner::ProtoPruner(fs::path folder) : folder_(std::move(folder)) {
  for (const fs::path& proto : protosIn(folder_)) spared_.insert(proto.filename());
  sweeper_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wake;
    while (!wake.wait_for(lock, stop, kPause, [&] { return stop.stop_requested(); })) sweep();
  });
}

ProtoPruner::~ProtoPruner() {
  sweeper_ = {};
  sweep();
}

void ProtoPruner::sweep() {
  for (const fs::path& proto : protosIn(folder_)) {
    const std::string name = proto.filename();
    if (spared_.contains(name)) continue;
    if (withElidingText_.contains(name) || isOfXlaPass(name)) {
      prune(proto);
    } else {
      spared_.insert(name);
    }
  }
}

// The text is whole before the proto is begun. A proto that is still growing is looked at again.
void ProtoPruner::prune(const fs::path& proto) {
  const fs::path text = withoutEncoding(proto).value_or("") + ".txt";
  const std::optional<FileFacts> facts = factsOf(proto);
  if (!facts || !factsOf(text)) return;
  if (facts->size <= kLargestKept) {
    if (withElidingText_.contains(proto.filename().native())) return;
    if (const absl::StatusOr<std::string> bytes = loadFile(text); !bytes.ok() || elidesValues(*bytes)) {
      withElidingText_.insert(proto.filename());
      return;
    }
  }
  std::error_code ignored;
  fs::remove(proto, ignored);
}

}  // namespace opdiff
