#include "core/dump/scan/scan_contents.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/base/status.h"
#include "core/dump/scan/archive_listing.h"
#include "core/dump/scan/companions.h"
#include "core/dump/scan/file_kind.h"
#include "core/dump/scan/pass_log.h"
#include "core/read/file_bytes.h"
#include "core/read/main_file.h"
#include "core/read/tensorflow/sorted_table.h"
#include "core/read/text_encoding.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUnclosedFrame =
    "its closing line is missing: the log is cut short, or several writers mixed their lines; give each a file";

bool isSurelySideFile(const fs::path& file) {
  const std::string name = file.filename();
  return isSideFile(name) && !mayBeModule(name) && !isCompanionFile(name);
}

bool isNamedByItsFile(const ScannedGraph& graph) {
  return graph.stage && (graph.stage->dumper != DumpStage::Dumper::kXla || !moduleNameOf(graph.stage->series).empty());
}

void setKind(FileKind kind, const std::string& head, ScannedGraph& graph) {
  graph.hasStepStats = !graph.stage && startsWithStepStats(graph.file.filename(), head);
  graph.isDoubtful = kind == FileKind::kDoubtful && !graph.hasStepStats;
  graph.isCompanion = kind == FileKind::kCompanion;
  graph.isProfile = kind == FileKind::kProfile;
  if (kind == FileKind::kGraph && !isNamedByItsFile(graph))
    graph.moduleName = moduleNameIn(graph.file.filename(), head);
}

// The weights of an archive's one model are read as `diff` reads them.
void tieModelToArchive(const fs::path& archive, std::vector<ScannedGraph>& graphs) {
  std::vector<fs::path> files;
  files.reserve(graphs.size());
  for (const ScannedGraph& graph : graphs) files.push_back(graph.file);
  const std::optional<std::size_t> main = findMainFile(files);
  if (!main) return;
  const auto model = std::make_shared<StoredFile>(*graphs[*main].stored);
  model->archive = archive;
  graphs[*main].stored = model;
}

// As TensorFlow 2 writes it, and TensorFlow 1 when told to write the graph only once.
bool isCheckpointWithoutGraph(const fs::path& file) {
  std::error_code ignored;
  if (file.extension() != ".index" || fs::exists(fs::path(file).replace_extension(".meta"), ignored)) return false;
  if (file.stem() == "variables" && mainFileIn(file.parent_path() / "..")) return false;
  std::string end(tf::kSortedTableEnd.size(), '\0');
  std::ifstream(file, std::ios::binary).seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  return end == tf::kSortedTableEnd;
}

}  // namespace

absl::Status ContentScanner::scanNamedFile(const fs::path& path, const fs::path& name, bool isAlone,
                                           ScannedFile& scanned) {
  if (!isTakenForProfile(path) && isArchiveOrPassLog(path)) {
    ArchiveReader reader = ArchiveReader::ofFile(path);
    const absl::Status status = scanArchive(reader, path, name, scanned);
    if (reader.isArchive()) tieModelToArchive(path, scanned.graphs);
    for (ScannedGraph& graph : scanned.graphs) {
      if (reader.isArchive() && !isAlone) graph.file = name / graph.file;
      if (!reader.isArchive() && isAlone && graph.file != name) graph.file = graph.file.lexically_relative(name);
    }
    return status;
  }
  // Whoever names a file wants it, or to hear why it cannot be read.
  std::optional<DumpStage> stage = stageOf(path.filename().native());
  const bool isCompanion = isCompanionFile(path.filename());
  if (stage || isCompanion || !isSideFile(path.filename())) {
    scanned.graphs.push_back({name, scanned.size, scanned.time, diskFile(path), std::move(stage)});
    const FileKind kind = isTakenForProfile(path) ? FileKind::kProfile : FileKind::kGraph;
    setKind(isCompanion ? FileKind::kCompanion : kind, headOf(path), scanned.graphs.back());
  }
  return absl::OkStatus();
}

absl::Status ContentScanner::scanFileInFolder(const fs::path& path, const fs::path& name, ScannedFile& scanned) {
  ScannedGraph graph{name, scanned.size, scanned.time, nullptr, stageOf(path.filename().native())};
  if (!graph.stage && isSurelySideFile(path)) return absl::OkStatus();
  const std::string head = isNamedByItsFile(graph) ? "" : headOf(path);
  FileKind kind = graph.stage ? FileKind::kGraph : kindOf(path.filename(), head);
  if (kind == FileKind::kArchive) return absl::UnimplementedError(innerArchiveWarning(path));
  if (kind == FileKind::kOther && isCheckpointWithoutGraph(path)) {
    return Source{path}.error("a checkpoint is read only with its graph; copy a .meta file to " + path.stem().string() +
                              ".meta, or move the checkpoint away");
  }
  if (kind == FileKind::kText) {
    OPDIFF_ASSIGN_OR_RETURN(std::string text, loadFile(path, source_.stop));
    kind = kindOfText(path.filename(), std::move(text));
  }
  if (kind == FileKind::kOther) return absl::OkStatus();
  graph.stored = diskFile(path);
  setKind(kind, head, graph);
  if (kind == FileKind::kLog) {
    OPDIFF_ASSIGN_OR_RETURN(std::string log, loadFile(path, source_.stop));
    OPDIFF_ASSIGN_OR_RETURN(const bool isLog, scanLog(path, std::move(log), graph, scanned));
    if (isLog) return absl::OkStatus();
  }
  scanned.graphs.push_back(std::move(graph));
  return absl::OkStatus();
}

// What is no archive is its own only member, and a log.
absl::Status ContentScanner::scanArchive(ArchiveReader& reader, const fs::path& path, const fs::path& name,
                                         ScannedFile& scanned) {
  ArchiveListing listing(path);
  const auto scanMembers = [&]() -> absl::Status {
    while (true) {
      OPDIFF_RETURN_IF_ERROR(source_.checkStop());
      OPDIFF_ASSIGN_OR_RETURN(const std::optional<ArchiveMember> member, reader.next());
      if (!member) return absl::OkStatus();
      ScannedGraph graph{.file = name, .size = member->size, .time = member->time};
      if (!reader.isArchive()) return scanMember(reader, path, std::move(graph), scanned);
      if (!listing.admit(*member)) continue;
      graph.file = member->name;
      graph.stage = stageOf(graph.file.filename().native());
      if (!graph.stage && isSurelySideFile(graph.file)) continue;
      OPDIFF_RETURN_IF_ERROR(scanMember(reader, path / member->name, std::move(graph), scanned));
    }
  };
  const absl::Status status = scanMembers();
  if (reader.isArchive()) listing.complete(scanned);
  return status;
}

absl::Status ContentScanner::scanMember(ArchiveReader& reader, const std::string& shown, ScannedGraph graph,
                                        ScannedFile& scanned) {
  std::string bytes;
  absl::Status status = reader.readUpTo(kHeadBytes, bytes, source_.stop);
  FileKind kind = FileKind::kLog;
  if (reader.isArchive()) kind = graph.stage ? FileKind::kGraph : kindOf(graph.file.filename(), bytes);
  if (kind == FileKind::kOther || kind == FileKind::kArchive) return status;
  if (status.ok() && graph.size <= kMostFileBytes) status = reader.readUpTo(kMostFileBytes + 1, bytes, source_.stop);
  if (graph.size > kMostFileBytes || bytes.size() > kMostFileBytes) status = tooLarge({shown}, "the file holds");
  if (kind == FileKind::kText) kind = kindOfText(graph.file.filename(), bytes);
  if (kind == FileKind::kOther) return status;
  if (status.ok() && kind == FileKind::kLog) {
    OPDIFF_ASSIGN_OR_RETURN(const bool isLog, scanLog(shown, bytes, graph, scanned));
    if (isLog) return absl::OkStatus();
  }
  graph.size = bytes.size();
  setKind(kind, bytes.substr(0, kHeadBytes), graph);
  graph.stored = status.ok() ? packer_.pack(shown, std::move(bytes)) : damagedFile(shown, status);
  scanned.graphs.push_back(std::move(graph));
  return status;
}

absl::StatusOr<bool> ContentScanner::scanLog(const std::string& shown, std::string log, const ScannedGraph& file,
                                             ScannedFile& scanned) {
  if (isCompressed(log)) {
    OPDIFF_ASSIGN_OR_RETURN(log, decompress({shown, log, source_.stop}));
  }
  normaliseEncoding(log);
  if (countSections(log) < 2) return false;
  const std::vector<LogFrame> frames = framesIn(log);
  absl::flat_hash_map<std::string, int> uses;
  for (const LogFrame& frame : frames) {
    OPDIFF_RETURN_IF_ERROR(source_.checkStop());
    // Times order the stages that no rule knows.
    ScannedGraph graph{
        .file = file.file, .size = frame.body.size(), .time = file.time + static_cast<std::int64_t>(frame.line)};
    if (frame.writer == LogFrame::Writer::kXla) {
      // The log stands for the folder. A process writes each name once, so a repeat is another's.
      if (const int use = ++uses[frame.name]; use > 1) graph.file /= absl::StrFormat("process %d", use);
      graph.file /= frame.name;
    }
    const std::size_t count = scanned.graphs.size();
    addFrame(shown, frame, std::move(graph), scanned);
    // No step shows this damage, yet whole modules may have followed.
    if (!frame.isWhole && scanned.graphs.size() == count && scanned.warning.empty())
      scanned.warning = absl::StrFormat("%s, text from line %d: %s", shown, frame.line, kUnclosedFrame);
  }
  if (!frames.empty()) log = textOutside(log, frames);
  OPDIFF_RETURN_IF_ERROR(addPasses(shown, log, file, scanned));
  return true;
}

void ContentScanner::addFrame(const std::string& shown, const LogFrame& frame, ScannedGraph graph,
                              ScannedFile& scanned) {
  if (frame.writer == LogFrame::Writer::kXla) {
    ++scanned.fileCount;
    graph.stage = stageOf(frame.name);
    const std::string head(frame.body.substr(0, kHeadBytes));
    if (!graph.stage && isSurelySideFile(frame.name)) return;
    const FileKind kind = graph.stage ? FileKind::kGraph : kindOf(frame.name, head);
    // Only the readers of graphs see through a prefix.
    if (kind == FileKind::kCompanion ? frame.isPrefixed : kind != FileKind::kGraph && !holdsGraph(head)) return;
    setKind(kind, head, graph);
  } else {
    graph.line = graph.latestLine = frame.line;
    graph.loggedPass = frame.name;
    graph.startsAnew = true;
  }
  const std::string place = absl::StrFormat("%s, text from line %d", shown, frame.line);
  const absl::Status cut = Source{place}.error(kUnclosedFrame);
  graph.stored = frame.isWhole ? packer_.pack(place, std::string(frame.body)) : damagedFile(place, cut);
  scanned.graphs.push_back(std::move(graph));
}

absl::Status ContentScanner::addPasses(const std::string& shown, std::string_view log, const ScannedGraph& file,
                                       ScannedFile& scanned) {
  std::size_t latestLine = 0;
  const auto add = [&](const LoggedPass& pass) {
    latestLine = std::max(latestLine, pass.line);
    scanned.graphs.push_back(
        {.file = file.file,
         .size = pass.module.size(),
         .time = file.time,
         .stored = packer_.pack(absl::StrFormat("%s, module from line %d", shown, pass.line), pass.module),
         .line = pass.line,
         .latestLine = latestLine,
         .loggedPass = pass.pass,
         .startsAnew = pass.startsAnew,
         .hasFailed = pass.hasFailed});
  };
  OPDIFF_ASSIGN_OR_RETURN(const std::optional<std::size_t> stray, splitPassLog(log, add, source_.stop));
  if (stray && scanned.warning.empty()) {
    scanned.warning = absl::StrFormat(
        "%s:%d: this looks like part of a graph, but belongs to no step; save it in a file of its own, or delete it",
        shown, *stray);
  }
  return absl::OkStatus();
}

}  // namespace opdiff
