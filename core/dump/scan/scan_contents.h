// Finds the graphs in one file of a dump: the file itself, an archive's members or a log's sections.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/dump/scan/framed_log.h"
#include "core/dump/scan/scan_files.h"
#include "core/dump/stored_file.h"
#include "core/read/archive_reader.h"
#include "core/read/source.h"

namespace opdiff {

// Adds to `scanned`, whose size and time are set. `name` is the file's in the dump. What was found before an error
// stays.
class ContentScanner {
 public:
  explicit ContentScanner(const std::stop_token& stop) : source_{.stop = stop} {}

  // `isAlone` says that it is the whole dump.
  absl::Status scanNamedFile(const std::filesystem::path& path, const std::filesystem::path& name, bool isAlone,
                             ScannedFile& scanned);
  absl::Status scanFileInFolder(const std::filesystem::path& path, const std::filesystem::path& name,
                                ScannedFile& scanned);

 private:
  absl::Status scanArchive(ArchiveReader& reader, const std::filesystem::path& path, const std::filesystem::path& name,
                           ScannedFile& scanned);
  absl::Status scanMember(ArchiveReader& reader, const std::string& shown, ScannedGraph graph, ScannedFile& scanned);
  // False if the log has one section only, which makes it a graph like any other.
  absl::StatusOr<bool> scanLog(const std::string& shown, std::string log, const ScannedGraph& file,
                               ScannedFile& scanned);
  void addFrame(const std::string& shown, const LogFrame& frame, ScannedGraph graph, ScannedFile& scanned);
  absl::Status addPasses(const std::string& shown, std::string_view log, const ScannedGraph& file,
                         ScannedFile& scanned);

  Source source_;
  FilePacker packer_;
};

}  // namespace opdiff
