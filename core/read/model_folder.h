// The files beside a graph file that belong to its model: weights, a checkpoint, assets. A graph names them, so
// nothing outside its own folder is ever opened, whatever the names or links say.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/read/stored_bytes.h"

namespace opdiff {

// Paths are relative to the graph file's folder. What it opens outlives it.
class ModelFolder {
 public:
  // By their paths in the archive.
  using Members = std::map<std::filesystem::path, StoredBytes>;

  explicit ModelFolder(const std::filesystem::path& graphFile) : graphFile_("." / graphFile) {}
  // `graphFile` is one of an archive's members.
  ModelFolder(const std::filesystem::path& graphFile, Members members);

  // Without its folder.
  std::string graphFileName() const { return graphFile_.filename().string(); }

  // Nothing if it is in an archive.
  std::optional<std::filesystem::path> graphFileOnDisk() const {
    return members_ ? std::nullopt : std::optional(graphFile_);
  }

  // An error says what is wrong with the file and what to do, and names it by `path` alone. kNotFound if it is missing.
  absl::StatusOr<StoredBytes> open(const std::filesystem::path& path) const;
  // The files in and below a folder, sorted. Empty if the path is missing or no folder.
  absl::StatusOr<std::vector<std::filesystem::path>> filesUnder(const std::filesystem::path& path) const;
  // What its archive holds beside the folder, by their names.
  const std::vector<std::filesystem::path>& graphsOutside() const { return graphsOutside_; }

 private:
  absl::StatusOr<std::filesystem::path> resolve(const std::filesystem::path& path) const;

  std::filesystem::path graphFile_;
  // Relative to the graph file's folder. Nothing unless it is in an archive.
  std::optional<Members> members_;
  std::vector<std::filesystem::path> graphsOutside_;
};

}  // namespace opdiff
