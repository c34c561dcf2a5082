#include "core/dump/stored_file.h"

#include <new>

#include "core/dump/delta.h"
#include "core/read/file_bytes.h"

namespace opdiff {
namespace {

class DiskFile final : public StoredFile {
 public:
  explicit DiskFile(const std::filesystem::path& path) : StoredFile(path.string()) {}

  std::optional<std::filesystem::path> path() const override { return name(); }
  absl::StatusOr<std::string> load(const std::stop_token& stop) const override { return loadFile(name(), stop); }
};

class DamagedFile final : public StoredFile {
 public:
  DamagedFile(std::string name, absl::Status error) : StoredFile(std::move(name)), error_(std::move(error)) {}

  absl::StatusOr<std::string> load(const std::stop_token& /*stop*/) const override { return error_; }

 private:
  absl::Status error_;
};

class ArchivedModel final : public StoredFile {
 public:
  ArchivedModel(std::shared_ptr<const StoredFile> member, std::filesystem::path archive)
      : StoredFile(member->name()), member_(std::move(member)), archive_(std::move(archive)) {}

  std::optional<std::filesystem::path> modelPath() const override { return archive_; }
  absl::StatusOr<std::string> load(const std::stop_token& stop) const override { return member_->load(stop); }

 private:
  std::shared_ptr<const StoredFile> member_;
  std::filesystem::path archive_;
};

// What was packed in memory fails to unpack only for lack of it.
std::string unpackOrThrow(std::string_view packed, std::string_view base) {
  std::optional<std::string> bytes = applyDelta(packed, base);
  if (!bytes) throw std::bad_alloc();
  return *std::move(bytes);
}

}  // namespace

std::shared_ptr<const StoredFile> diskFile(const std::filesystem::path& path) {
  return std::make_shared<DiskFile>(path);
}

std::shared_ptr<const StoredFile> damagedFile(std::string name, absl::Status error) {
  return std::make_shared<DamagedFile>(std::move(name), std::move(error));
}

std::shared_ptr<const StoredFile> archivedModel(std::shared_ptr<const StoredFile> member,
                                                std::filesystem::path archive) {
  return std::make_shared<ArchivedModel>(std::move(member), std::move(archive));
}

class FilePacker::Packed {
 public:
  Packed(std::string packed, std::shared_ptr<const Packed> base) : packed_(std::move(packed)), base_(std::move(base)) {}

  std::size_t packedSize() const { return packed_.size(); }
  std::string unpack() const { return unpackOrThrow(packed_, base_ ? unpackOrThrow(base_->packed_, {}) : ""); }

 private:
  std::string packed_;
  std::shared_ptr<const Packed> base_;
};

class FilePacker::PackedFile final : public StoredFile {
 public:
  PackedFile(std::string name, std::shared_future<std::shared_ptr<const Packed>> packed)
      : StoredFile(std::move(name)), packed_(std::move(packed)) {}

  absl::StatusOr<std::string> load(const std::stop_token& /*stop*/) const override { return packed_.get()->unpack(); }

 private:
  std::shared_future<std::shared_ptr<const Packed>> packed_;
};

std::shared_ptr<const StoredFile> FilePacker::pack(std::string name, std::string bytes) {
  finish();
  // The future keeps its task, so the task must let go of the bytes.
  working_ = std::async(std::launch::async | std::launch::deferred, [this, bytes = std::move(bytes)]() mutable {
    const std::string taken = std::move(bytes);
    return compress(taken);
  });
  return std::make_shared<PackedFile>(std::move(name), working_);
}

void FilePacker::finish() const {
  if (working_.valid()) working_.wait();
}

std::shared_ptr<const FilePacker::Packed> FilePacker::nearestBase(std::size_t size) const {
  if (bases_.empty()) return nullptr;
  const auto above = bases_.lower_bound(size);
  if (above == bases_.begin()) return above->second;
  const auto below = std::prev(above);
  return above == bases_.end() || size - below->first < above->first - size ? below->second : above->second;
}

std::shared_ptr<const FilePacker::Packed> FilePacker::compress(std::string_view bytes) {
  if (std::shared_ptr<const Packed> base = nearestBase(bytes.size())) {
    if (std::exchange(lastBase_, base) != base) lastBaseBytes_ = base->unpack();
    std::string delta = deltaOf(bytes, lastBaseBytes_);
    const double wholeSize = static_cast<double>(base->packedSize()) * static_cast<double>(bytes.size()) /
                             static_cast<double>(lastBaseBytes_.size() + 1);
    if (static_cast<double>(delta.size()) < wholeSize / 3) {
      return std::make_shared<Packed>(std::move(delta), std::move(base));
    }
  }
  return bases_[bytes.size()] = std::make_shared<Packed>(deltaOf(bytes, {}), nullptr);
}

}  // namespace opdiff
