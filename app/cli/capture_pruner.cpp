#include "app/cli/capture_pruner.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <fstream>
#include <mutex>
#include <optional>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "core/dump/delta.h"
#include "core/dump/elided_values.h"
#include "core/dump/scan/companions.h"
#include "core/read/file_bytes.h"
#include "core/read/proto_scanner.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLargestKept = 256 << 10;
// Those of --xla_dump_hlo_to_subfolder: the module, and the process.
constexpr int kSubfolderLevels = 2;
constexpr std::chrono::milliseconds kPause{200};

std::vector<fs::path> protosIn(const fs::path& folder) {
  std::vector<fs::path> protos;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry.depth() == kSubfolderLevels) entry.disable_recursion_pending();
    if (!isProtoFile(entry->path())) continue;
    // Any other folder may hold someone else's dump.
    const std::string module = entry->path().parent_path().parent_path().filename();
    const std::string start = moduleIdOf(entry->path()) + "." + module + ".";
    if (entry.depth() == 0 ||
        (entry.depth() == kSubfolderLevels && withoutDumpTime(entry->path().filename()).starts_with(start))) {
      protos.push_back(entry->path());
    }
  }
  return protos;
}

// A pass's proto has one field, the module.
bool isWholeProto(const std::string& bytes) {
  const std::optional<WireField> module = WireScanner(bytes).next();
  return module && !module->cut;
}

// With the proto's time, which tells that it is of the text's run. No listing sees it half written.
bool replaceProto(const fs::path& proto, const fs::path& patch, const std::string& bytes) {
  const fs::path hidden = proto.parent_path() / ("." + proto.filename().string());
  std::ofstream file(hidden, std::ios::binary);
  file << bytes;
  file.close();
  std::error_code error = file ? std::error_code() : std::make_error_code(std::errc::io_error);
  const fs::file_time_type time = error ? fs::file_time_type() : fs::last_write_time(proto, error);
  if (!error) fs::last_write_time(hidden, time, error);
  if (!error) fs::rename(hidden, patch, error);
  std::error_code ignored;
  fs::remove(error ? hidden : proto, ignored);
  return !error;
}

}  // namespace

ProtoPruner::ProtoPruner(fs::path folder) : folder_(std::move(folder)) {
  for (const fs::path& proto : protosIn(folder_)) settled_.insert(proto.string());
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
  std::vector<std::pair<DumpStage, fs::path>> fresh;
  for (const fs::path& proto : protosIn(folder_)) {
    if (settled_.contains(proto.native())) continue;
    std::optional<DumpStage> stage = stageOf(proto.filename().native());
    if (stage && stage->dumper == DumpStage::Dumper::kXla && stage->rank.front() == 0) {
      fresh.emplace_back(*std::move(stage), proto);
    } else {
      settled_.insert(proto.string());
    }
  }
  std::ranges::sort(fresh, {}, [](const auto& each) { return std::tie(each.first.rank, each.second); });
  for (const auto& [stage, proto] : fresh) {
    // Without the memory for a patch, it stays whole.
    const absl::StatusOr<bool> isDone =
        withinMemory(proto.native(), [&]() -> absl::StatusOr<bool> { return prune(proto, stage); });
    if (isDone.value_or(true)) settled_.insert(proto.string());
  }
}

// The text is whole before the proto is begun.
bool ProtoPruner::prune(const fs::path& proto, const DumpStage& stage) {
  const bool isPlain = proto.extension() == ".pb";
  const std::string series = proto.parent_path() / withoutDumpTime(stage.series);
  if (!stage.step.number.empty()) {
    const absl::StatusOr<std::string> text = loadFile(withoutEncoding(proto).value_or("") + ".txt");
    if (!text.ok()) return false;
    const bool isNeeded = elidesValues(*text);
    if (std::error_code ignored; !isNeeded) fs::remove(proto, ignored);
    if (!isNeeded || !isPlain) return true;
    const absl::StatusOr<std::string> bytes = loadFile(proto);
    if (!bytes.ok()) return true;
    if (!isWholeProto(*bytes)) return false;
    if (bytes->size() <= kLargestKept) return true;
    if (const auto base = bases_.find(series); base != bases_.end() && patch(proto, *bytes, base->second)) return true;
  }
  if (isPlain) bases_[series] = {proto, stage};
  return true;
}

bool ProtoPruner::patch(const fs::path& proto, const std::string& bytes, Base& base) {
  const absl::StatusOr<std::string> old = loadFile(base.proto);
  if (!old.ok()) return false;
  const std::string delta = deltaOf(bytes, *old);
  // Once a pass has folded a constant, every patch repeats the new one. A new base ends that when it has cost as much.
  base.patchBytes += delta.size();
  return base.patchBytes < bytes.size() && replaceProto(proto, patchPath(proto, base.stage), delta);
}

}  // namespace opdiff
