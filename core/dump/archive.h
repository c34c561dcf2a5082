// Reads tar and zip archives and compressed files as streams, with nothing written to disk.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

struct archive;

namespace opdiff {

struct ArchiveMember {
  std::string name;
  // As its header claims; 0 if that does not say.
  std::uint64_t size = 0;
  // Nanoseconds since 1970.
  std::int64_t time = 0;
  // For a hard link, the earlier member whose bytes it shares.
  std::string linkedTo;
};

class ArchiveReader {
 public:
  // Any file opens: one that is no archive has a single member, which is its bytes, decompressed.
  static ArchiveReader ofFile(const std::filesystem::path& path);
  // The same for bytes that outlive the reader.
  static ArchiveReader ofBytes(std::string name, std::string_view bytes);

  // Moves to the next regular file. Nothing at the end.
  absl::StatusOr<std::optional<ArchiveMember>> next();
  // Known after the first call of next.
  bool isArchive() const;
  // Appends the current member's next bytes until `bytes` holds `size`, or the member ends.
  absl::Status readUpTo(std::size_t size, std::string& bytes, const std::stop_token& stop = {});

 private:
  explicit ArchiveReader(std::string name);
  absl::Status error() const;

  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> reader_;
  bool isOpen_ = false;
};

}  // namespace opdiff
