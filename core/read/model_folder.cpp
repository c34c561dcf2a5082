#include "core/read/model_folder.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "core/base/status.h"
#include "core/read/main_file.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

bool leavesFolder(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return normal.empty() || normal.is_absolute() || *normal.begin() == "..";
}

absl::Status missing(const fs::path& path) {
  return absl::NotFoundError(path.string() + " is missing; copy the model's whole folder");
}

absl::Status outside(const fs::path& path) {
  return absl::PermissionDeniedError(
      path.string() +
      " leads out of the model's folder, and only files inside it are read; copy the model with cp -rL");
}

}  // namespace

ModelFolder::ModelFolder(const fs::path& graphFile, Members members) : graphFile_(graphFile), members_(std::in_place) {
  for (auto& [name, bytes] : members) {
    const fs::path path = name.lexically_relative(graphFile.parent_path());
    if (!leavesFolder(path)) {
      members_->emplace(path, std::move(bytes));
    } else if (isNamedAsGraph(name)) {
      graphsOutside_.push_back(name);
    }
  }
}

absl::StatusOr<fs::path> ModelFolder::resolve(const fs::path& path) const {
  if (leavesFolder(path)) return outside(path);
  std::error_code error;
  const fs::path root = fs::canonical(graphFile_.parent_path(), error);
  fs::path real = error ? fs::path() : fs::canonical(root / path, error);
  if (error == std::errc::permission_denied) return absl::UnavailableError(path.string() + " cannot be read");
  if (error) return missing(path);
  if (leavesFolder(real.lexically_relative(root))) return outside(path);
  return real;
}

absl::StatusOr<StoredBytes> ModelFolder::open(const fs::path& path) const {
  if (members_) {
    const auto found = members_->find(path.lexically_normal());
    if (found == members_->end()) return missing(path);
    return found->second;
  }
  OPDIFF_ASSIGN_OR_RETURN(fs::path real, resolve(path));
  // Fails for a pipe or a device too, which might never end.
  std::error_code error;
  const std::uint64_t size = fs::file_size(real, error);
  if (error) return absl::UnavailableError(path.string() + " is not a plain file");
  return StoredBytes::ofFile(path.string(), std::move(real), size);
}

absl::StatusOr<std::vector<fs::path>> ModelFolder::filesUnder(const fs::path& path) const {
  std::vector<fs::path> files;
  if (members_) {
    const fs::path folder = path.lexically_normal();
    // The folder itself is a member only as a link, which then fails to be read.
    for (auto member = members_->lower_bound(folder); member != members_->end(); ++member) {
      if (leavesFolder(member->first.lexically_relative(folder))) break;
      files.push_back(member->first);
    }
    return files;
  }
  const absl::StatusOr<fs::path> real = resolve(path);
  if (absl::IsNotFound(real.status())) return files;
  OPDIFF_RETURN_IF_ERROR(real.status());
  std::error_code error;
  if (!fs::is_directory(*real, error)) return files;
  for (fs::recursive_directory_iterator entry(*real, error), end; !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; entry->is_directory(ignored) && !entry->is_symlink(ignored)) continue;
    files.push_back(path / entry->path().lexically_relative(*real));
  }
  if (error) return absl::UnavailableError(path.string() + " cannot be read");
  std::ranges::sort(files);
  return files;
}

}  // namespace opdiff
