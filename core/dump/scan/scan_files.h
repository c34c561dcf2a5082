// Finds the graphs among the files of a dump, before they are put in order.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/dump/scan/stage.h"
#include "core/dump/timeline.h"

namespace opdiff {

struct ScannedGraph {
  // Relative to the dump.
  std::filesystem::path file;
  std::uint64_t size = 0;
  // Of the last change, in nanoseconds.
  std::int64_t time = 0;
  std::shared_ptr<const StoredFile> stored;
  // What its name says.
  std::optional<DumpStage> stage;
  // What it calls its HLO module, if its name does not tell. May be empty.
  std::string moduleName;
  // For a pass in a log: the line of its header, and the rest as LoggedPass has it. Else 0.
  std::size_t line = 0;
  // Steps of one log sort by it, and keep their order where it is equal.
  std::size_t latestLine = 0;
  std::string loggedPass;
  bool startsAnew = false;
  bool hasFailed = false;
  // It has a graph's extension but does not start as one. It counts, as damaged, only among others with that extension.
  bool isDoubtful = false;
  // It is no step, but completes some; see core/dump/scan/companions.h.
  bool isCompanion = false;
  // It is no step either; see core/dump/scan/cost_files.h.
  bool isProfile = false;
  bool hasStepStats = false;
};

// What one file on disk holds.
struct ScannedFile {
  std::uint64_t size = 0;
  std::int64_t time = 0;
  std::vector<ScannedGraph> graphs;
  // More than one for an archive.
  std::size_t fileCount = 1;
  std::string warning;
};

struct DumpScan {
  // By path.
  absl::flat_hash_map<std::string, std::shared_ptr<const ScannedFile>> files;
  // Each tells of a file or folder that may hold graphs, and was not read.
  std::vector<std::string> warnings;
  StoredProfiles profiles;

  std::vector<const ScannedGraph*> graphs() const;
};

// Takes from `earlier` each file whose size and time are as they were.
absl::StatusOr<DumpScan> scanFiles(const std::vector<std::filesystem::path>& paths, const DumpScan& earlier,
                                   const std::stop_token& stop);

}  // namespace opdiff
