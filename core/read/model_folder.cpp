#include "core/read/model_folder.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "core/base/status.h"
#include "core/read/archive_reader.h"
#include "core/read/file_bytes.h"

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

ModelFolder::ModelFolder(const fs::path& graphFile) : graphFile_("." / graphFile) {}

ModelFolder::ModelFolder(const fs::path& graphFile, std::string archive, std::stop_token stop)
    : graphFile_("." / graphFile), isInArchive_(true), stop_(std::move(stop)), archive_(std::move(archive)) {}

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
  if (isInArchive_) {
    OPDIFF_RETURN_IF_ERROR(members().status());
    const auto found = members()->find(path.lexically_normal());
    if (found == members()->end()) return missing(path);
    return StoredBytes::inMemory(path.string(), found->second);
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
  if (isInArchive_) {
    OPDIFF_RETURN_IF_ERROR(members().status());
    const fs::path folder = path.lexically_normal();
    for (auto member = members()->upper_bound(folder); member != members()->end(); ++member) {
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

const absl::StatusOr<ModelFolder::Members>& ModelFolder::members() const {
  if (!members_) {
    members_ = unpackMembers();
    std::string().swap(archive_);
  }
  return *members_;
}

absl::StatusOr<ModelFolder::Members> ModelFolder::unpackMembers() const {
  const Source source{.name = "the archive", .stop = stop_};
  ArchiveReader reader = ArchiveReader::ofBytes(source.name, archive_, ArchiveReader::Kind::kArchive);
  const auto withinFolder = [folder = graphFile_.lexically_normal().parent_path()](const fs::path& name) {
    return folder.empty() ? name : name.lexically_relative(folder);
  };
  Members members;
  std::uint64_t room = kMostFileBytes;
  while (true) {
    OPDIFF_ASSIGN_OR_RETURN(const std::optional<ArchiveMember> member, reader.next());
    if (!member) return members;
    const fs::path path = withinFolder(member->name);
    if (leavesFolder(path) || path == graphFile_.filename()) continue;
    if (!member->linkedTo.empty()) {
      if (const auto twin = members.find(withinFolder(member->linkedTo)); twin != members.end())
        members[path] = twin->second;
      continue;
    }
    if (member->size > room) return tooLarge(source, "the model unpacks to");
    std::string bytes;
    OPDIFF_RETURN_IF_ERROR(reader.readUpTo(room + 1, bytes, stop_));
    if (bytes.size() > room) return tooLarge(source, "the model unpacks to");
    room -= bytes.size();
    members[path] = std::make_shared<const std::string>(std::move(bytes));
  }
}

}  // namespace opdiff
