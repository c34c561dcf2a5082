#include "core/dump/dump.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <new>
#include <system_error>
#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/dump/scan/cost_files.h"
#include "core/dump/scan/file_kind.h"
#include "core/dump/scan/framed_log.h"
#include "core/dump/scan/scan_files.h"
#include "core/dump/scan/timelines.h"
#include "core/dump/stored_file.h"
#include "core/dump/stored_profile.h"
#include "core/read/archive_reader.h"
#include "core/read/foreign.h"
#include "core/read/main_file.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLogHeadBytes = 4 << 20;

bool isFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::vector<fs::path> filesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    files.push_back(entry->path());
  }
  return files;
}

// As readFile takes it. The first names of a compiler's dump tell that it is none.
bool isArchiveOfOneGraph(const fs::path& path) {
  ArchiveReader reader = ArchiveReader::ofFile(path);
  std::vector<fs::path> names;
  for (auto member = reader.next(); member.ok() && reader.isArchive(); member = reader.next()) {
    if (!*member) return names.size() == 1 || findMainFile(names);
    const fs::path name = fs::path((*member)->name).filename();
    if (name.native().starts_with('.')) continue;
    if (std::string head; names.empty() && reader.readUpTo(kLogHeadBytes, head).ok() && countSections(head) > 1) break;
    if (!names.empty() && stageOf(name.native())) break;
    names.push_back(name);
  }
  return false;
}

// The graphs that may be steps.
ScannedGraphs graphsOf(const DumpScan& scan) {
  ScannedGraphs graphs = scan.graphs();
  if (!scan.profiles.empty()) std::erase_if(graphs, [](const ScannedGraph* graph) { return isProfilersOwn(*graph); });
  return graphs;
}

bool holdsOnlyProfiles(const DumpScan& scan) {
  return !scan.profiles.empty() && std::ranges::all_of(graphsOf(scan), [](const ScannedGraph* graph) {
    return graph->isDoubtful || graph->isCompanion ||
           graph->file.filename().native().starts_with("events.out.tfevents.");
  });
}

absl::Status addProfileTimelines(const StoredProfiles& profiles, const std::stop_token& stop, Dump& dump) {
  const absl::StatusOr<std::vector<Timeline>> timelines = timelinesOfProfile(profiles.front(), stop);
  if (absl::IsCancelled(timelines.status())) return timelines.status();
  if (!timelines.ok()) {
    if (dump.timelines.empty()) dump.warnings.push_back(messageOf(timelines.status()));
    return absl::OkStatus();
  }
  dump.timelines.insert(dump.timelines.begin(), timelines->begin(), timelines->end());
  if (profiles.size() > 1) {
    dump.warnings.push_back(
        absl::StrFormat("%s is the latest of %d profiles, and the only one read; to read another, name it",
                        profiles.front()->name(), profiles.size()));
  }
  return absl::OkStatus();
}

absl::StatusOr<Dump> dumpOf(const Dump& earlier, std::shared_ptr<const DumpScan> scan, const std::stop_token& stop) {
  const std::vector<fs::path>& paths = earlier.paths;
  Dump dump{.paths = paths, .warnings = scan->warnings, .scan = std::move(scan)};
  const ScannedGraphs graphs = graphsOf(*dump.scan);
  std::size_t fileCount = 0;
  for (const auto& [path, file] : dump.scan->files) {
    fileCount += file->fileCount;
    if (!file->warning.empty()) dump.warnings.push_back(file->warning);
  }
  dump.timelines = timelinesOf(graphs, paths.size() > 1 && std::ranges::none_of(paths, isFolder));
  nameGrapplerTimelines(dump.timelines, earlier.timelines, stop);
  if (stop.stop_requested()) return absl::CancelledError("cancelled");
  attachCostFiles(graphs, dump.scan->profiles, dump.timelines);
  if (holdsOnlyProfiles(*dump.scan)) OPDIFF_RETURN_IF_ERROR(addProfileTimelines(dump.scan->profiles, stop, dump));

  absl::flat_hash_set<std::string_view> used;
  for (const Timeline& timeline : dump.timelines) {
    for (const Step& step : timeline.steps) used.insert(step.file);
  }
  for (const ScannedGraph* graph : graphs) {
    if (graph->line > 0) used.insert(graph->file.native());
    // Most protos are no graphs.
    if (graph->isDoubtful && !isProtoFile(graph->file) && !used.contains(graph->file.native())) {
      dump.warnings.push_back(graph->stored->name + ": it is named as a graph, but does not start as one");
    }
  }
  std::ranges::sort(dump.warnings);
  const auto passCount = std::ranges::count_if(graphs, [](const ScannedGraph* graph) { return graph->line > 0; });
  dump.skippedFiles = fileCount - std::min(fileCount, used.size() - static_cast<std::size_t>(passCount));
  return dump;
}

}  // namespace

bool isDump(const fs::path& path) {
  if (path == "-") return false;
  if (isFolder(path)) {
    // A program may log its events into the folder that it dumps to.
    const auto isStage = [](const fs::path& file) { return stageOf(file.filename().native()).has_value(); };
    const std::optional<fs::path> main = mainFileIn(path);
    return !main || main->extension() == kEmptyEventsExtension || std::ranges::any_of(filesIn(path), isStage);
  }
  if (isTakenForProfile(path)) return true;
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && isArchiveOrPassLog(path) && !isArchiveOfOneGraph(path);
}

bool opensAsProfile(const fs::path& path) {
  if (path == "-" || !isFolder(path)) return isTakenForProfile(path);
  if (profilesAt(path).empty()) return false;
  const absl::StatusOr<DumpScan> scan = scanFiles({path}, {}, {});
  return scan.ok() && holdsOnlyProfiles(*scan);
}

absl::StatusOr<Dump> openDump(const std::vector<fs::path>& paths, const std::stop_token& stop) {
  return rescanDump({.paths = paths}, stop);
}

absl::StatusOr<Dump> rescanDump(const Dump& earlier, const std::stop_token& stop) {
  try {
    const DumpScan none;
    OPDIFF_ASSIGN_OR_RETURN(DumpScan scan, scanFiles(earlier.paths, earlier.scan ? *earlier.scan : none, stop));
    if (earlier.scan && scan.files == earlier.scan->files && scan.warnings == earlier.scan->warnings) return earlier;
    return dumpOf(earlier, std::make_shared<const DumpScan>(std::move(scan)), stop);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("there is not enough memory to open the dump");
  }
}

absl::Status emptyDumpError(const Dump& dump) {
  for (const fs::path& path : dump.paths) {
    if (const auto advice = describeModelPart(path)) return absl::InvalidArgumentError(*advice);
  }
  if (!dump.warnings.empty()) return absl::DataLossError(dump.warnings.front());
  const std::string place = dump.paths.size() == 1 ? dump.paths.front().string() + ": " : "";
  const std::string finding =
      dump.skippedFiles == 0 ? "there are no files in it"
                             : "found no graph in " + counted(static_cast<std::int64_t>(dump.skippedFiles), "file");
  return absl::NotFoundError(
      absl::StrFormat("%s%s; to dump a program's graphs, run: opdiff capture -- python train.py", place, finding));
}

std::vector<std::size_t> findTimelines(const Dump& dump, std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> partial;
  for (std::size_t i = 0; i < dump.timelines.size(); ++i) {
    const Timeline& timeline = dump.timelines[i];
    if (timeline.id == name || timeline.name == name) exact.push_back(i);
    if (timeline.id.find(name) != std::string::npos || timeline.stem == name) partial.push_back(i);
  }
  return exact.empty() ? partial : exact;
}

absl::Status noSuchModuleError(const Dump& dump, std::string_view name) {
  std::vector<std::string> names;
  names.reserve(dump.timelines.size());
  for (const Timeline& timeline : dump.timelines) names.push_back(timeline.name);
  return absl::NotFoundError(absl::StrFormat("%s: no module is called '%s'; there are %s", dump.paths.front().string(),
                                             name, firstFew(names)));
}

std::string firstFew(const std::vector<std::string>& names) {
  constexpr std::ptrdiff_t kMost = 8;
  return absl::StrJoin(names.begin(), names.begin() + std::min(kMost, std::ssize(names)), ", ") +
         (std::ssize(names) > kMost ? ", …" : "");
}

}  // namespace opdiff
