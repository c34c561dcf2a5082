#include "core/dump/scan/cost_files.h"

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <system_error>
#include <tuple>
#include <utility>

#include "core/base/platform.h"
#include "core/dump/scan/file_kind.h"
#include "core/dump/stored_profile.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

// Captures the stage's stem and the kind.
const RE2& assignmentPattern() {
  static const RE2 kName(R"((.+)-(buffer-assignment|live-range)\.txt(?:\.gz|\.bz2|\.xz|\.zst)?)");
  return kName;
}

// The name of the folder that it lies in, if the profiler made that. Else empty.
std::string dateOf(const ScannedGraph& graph) {
  static const RE2 kDate(R"(\d{4}(?:_\d\d){5})");
  std::error_code ignored;
  const fs::path folder = fs::absolute(graph.stored->name, ignored).lexically_normal().parent_path();
  const bool isOfProfiler = folder.parent_path().native().ends_with("/plugins/profile");
  return isOfProfiler || RE2::FullMatch(folder.filename().native(), kDate) ? folder.filename().string() : "";
}

std::string stageKeyOf(const fs::path& stem) { return stem.parent_path() / withoutDumpTime(stem.filename()); }

// The records of a dump's files, by what they belong to.
class CostFileIndex {
 public:
  explicit CostFileIndex(ScannedGraphs files) {
    std::ranges::sort(files, isNaturallyBefore, [](const ScannedGraph* file) -> auto& { return file->file.native(); });
    for (const ScannedGraph* file : files) {
      if (file->hasStepStats) {
        stepStats_[file->file.native()] = file->stored;
        stepStats_[(file->file.parent_path() / "").native()] = file->stored;
      }
      std::string stem;
      std::string kind;
      if (!file->isCompanion || !RE2::FullMatch(file->file.native(), assignmentPattern(), &stem, &kind)) continue;
      // Processes that share a folder differ in the time alone, which may also differ within one.
      for (const std::string& key : {stem, stageKeyOf(stem)})
        (kind == "live-range" ? byStage_[key].liveRanges : byStage_[key].assignment) = file->stored;
    }
  }

  CostFiles of(const fs::path& file, bool isLoose) const {
    CostFiles files;
    const std::string stem = withoutEncoding(file).value_or(file);
    const auto own = byStage_.find(byStage_.contains(stem) ? stem : stageKeyOf(stem));
    if (own != byStage_.end()) files = own->second;
    auto stats = stepStats_.find(file.native());
    if (stats == stepStats_.end() && isLoose) stats = stepStats_.find((file.parent_path() / "").native());
    if (stats != stepStats_.end()) files.stepStats = stats->second;
    return files;
  }

 private:
  absl::flat_hash_map<std::string, CostFiles> byStage_;
  // By their own files, and each folder's last by that folder.
  absl::flat_hash_map<std::string, std::shared_ptr<const StoredFile>> stepStats_;
};

std::vector<fs::directory_entry> entriesOf(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (!entry->path().filename().native().starts_with('.')) entries.push_back(*entry);
  }
  return entries;
}

// Adds nothing unless it is a regular file.
ScannedGraph* addRecord(const fs::path& path, const fs::path& name, std::vector<ScannedGraph>& files) {
  const std::optional<FileFacts> facts = factsOf(path);
  if (!facts || !facts->isRegular) return nullptr;
  return &files.emplace_back(ScannedGraph{name, facts->size, facts->time, diskFile(path)});
}

// Where the profiler writes, if `folder` is its log folder, lies on the way down from that, or holds it.
std::vector<fs::path> profileFoldersIn(const fs::path& folder, bool withSubfolders) {
  std::vector<fs::path> folders{folder};
  std::vector<fs::path> parents{folder / "plugins/profile"};
  std::error_code ignored;
  const fs::path own = fs::weakly_canonical(folder, ignored);
  if (own.filename() == "plugins") parents.push_back(folder / "profile");
  if (own.native().ends_with("/plugins/profile")) parents.push_back(folder);
  for (const fs::directory_entry& entry : entriesOf(folder)) {
    if (withSubfolders && entry.is_directory(ignored)) parents.push_back(entry.path() / "plugins/profile");
  }
  for (const fs::path& parent : parents) {
    for (const fs::directory_entry& date : entriesOf(parent)) folders.push_back(date.path());
  }
  return folders;
}

}  // namespace

bool isAssignmentFile(const std::string& name) { return RE2::FullMatch(name, assignmentPattern()); }

StoredProfiles profilesAmong(const ScannedGraphs& files, const StoredProfiles& earlier) {
  std::map<fs::path, ScannedGraphs> byRun;
  for (const ScannedGraph* file : files) {
    if (file->isProfile) byRun[dateOf(*file).empty() ? file->file : file->file.parent_path()].push_back(file);
  }
  std::vector<std::tuple<std::string, std::int64_t, fs::path>> order;
  for (auto& [run, hosts] : byRun) {
    std::ranges::sort(hosts, {}, &ScannedGraph::file);
    order.emplace_back(dateOf(*hosts.front()), hosts.front()->time, run);
  }
  std::ranges::sort(order, std::greater());

  StoredProfiles profiles;
  for (const auto& [date, time, run] : order) {
    StoredProfile::Hosts hosts;
    for (const ScannedGraph* host : byRun[run]) hosts.push_back(host->stored);
    const auto known = std::ranges::find(earlier, hosts, &StoredProfile::hosts);
    profiles.push_back(known != earlier.end() ? *known
                                              : std::make_shared<StoredProfile>(byRun[run].front()->file, hosts));
  }
  return profiles;
}

StoredProfiles profilesAt(const fs::path& path, bool withSubfolders) {
  std::vector<ScannedGraph> files;
  if (std::error_code ignored; fs::is_directory(path, ignored)) {
    for (const fs::path& folder : profileFoldersIn(path, withSubfolders)) {
      for (const fs::directory_entry& entry : entriesOf(folder)) {
        if (isProfileName(entry.path().filename())) addRecord(entry, entry.path().lexically_relative(path), files);
      }
    }
  } else if (isTakenForProfile(path)) {
    addRecord(path, path.filename(), files);
  }
  for (ScannedGraph& file : files) file.isProfile = true;
  return profilesAmong(pointersTo(files));
}

bool isProfilersOwn(const ScannedGraph& graph) {
  return graph.isProfile || graph.file.extension() == kEmptyEventsExtension || (!graph.stage && !dateOf(graph).empty());
}

void attachCostFiles(const ScannedGraphs& files, const StoredProfiles& profiles, std::span<Timeline> timelines) {
  const CostFileIndex index(files);
  for (Timeline& timeline : timelines) {
    for (Step& step : timeline.steps) {
      if (step.pass == kInputPass) continue;
      step.costFiles = index.of(step.file, step.startsAnew);
      const bool isLast = &step == &timeline.steps.back() && !timeline.isUnfinished;
      if (isLast || step.startsAnew || step.pass.starts_with(kOptimisedPass)) step.costFiles.profiles = profiles;
    }
  }
}

CostFiles costFilesBeside(const fs::path& file) {
  static const RE2 kStepStats(R"((?i).*(?:run_?meta|step_?stats).*)");
  if (isTakenForProfile(file)) return {.profiles = profilesAt(file)};
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  std::vector<ScannedGraph> files;
  for (const fs::directory_entry& entry : entriesOf(folder)) {
    const std::string name = entry.path().filename();
    // The folder may be anyone's, so only files with a telling name are opened.
    const bool isAssignment = isAssignmentFile(name);
    if (!isAssignment && !RE2::FullMatch(name, kStepStats)) continue;
    ScannedGraph* record = addRecord(entry, name, files);
    if (record == nullptr) continue;
    record->isCompanion = isAssignment;
    record->hasStepStats = !isAssignment && startsWithStepStats(name, headOf(entry));
  }
  CostFiles found = CostFileIndex(pointersTo(files)).of(file.filename(), !stageOf(file.filename().native()));
  // The folders beside a loose file may be any runs'.
  found.profiles = profilesAt(folder, stageOf(file.filename().native()).has_value());
  return found;
}

}  // namespace opdiff
