// The files beside a graph file that belong to its model: weights, a checkpoint, assets. A graph names them, so
// nothing outside its own folder is ever opened, whatever the names or links say.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/read/stored_bytes.h"

namespace opdiff {

// Paths are relative to the graph file's folder. For one thread; what it opens outlives it.
class ModelFolder {
 public:
  explicit ModelFolder(const std::filesystem::path& graphFile);
  // `graphFile` is a member of the archive. The others are unpacked into memory when the first is asked for.
  ModelFolder(const std::filesystem::path& graphFile, std::string archive, std::stop_token stop);

  // Without its folder.
  std::string graphFileName() const { return graphFile_.filename().string(); }

  // An error says what is wrong with the file and what to do, and names it by `path` alone. kNotFound if it is missing.
  absl::StatusOr<StoredBytes> open(const std::filesystem::path& path) const;
  // The files in and below a folder, sorted. Empty if the path is missing or no folder.
  absl::StatusOr<std::vector<std::filesystem::path>> filesUnder(const std::filesystem::path& path) const;

 private:
  using Members = std::map<std::filesystem::path, std::shared_ptr<const std::string>>;

  absl::StatusOr<std::filesystem::path> resolve(const std::filesystem::path& path) const;
  const absl::StatusOr<Members>& members() const;
  absl::StatusOr<Members> unpackMembers() const;

  std::filesystem::path graphFile_;
  bool isInArchive_ = false;
  std::stop_token stop_;
  mutable std::string archive_;
  mutable std::optional<absl::StatusOr<Members>> members_;
};

}  // namespace opdiff
