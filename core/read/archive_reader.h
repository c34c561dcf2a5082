// Reads tar and zip archives and compressed files as streams.
//
// Checksums are verified: a member's once it has been read to its end, and those of a compressed tar once `next` has
// reached the end. A tar without its end mark is an error there too, since it may have been cut between two members.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

struct archive;

namespace opdiff {

class Decompressor;

struct ArchiveMember {
  std::string name;
  // As its header claims; 0 if that does not say.
  std::uint64_t size = 0;
  // Nanoseconds since 1970.
  std::int64_t time = 0;
  // For a link, the member that it leads to. That may come later, or be missing.
  std::string linkedTo;
};

using BlockSink = std::function<absl::Status(std::string_view block)>;

class ArchiveReader {
 public:
  // What the bytes are taken for. What is no archive has a single member, which is the bytes, decompressed.
  enum class Kind : std::uint8_t { kAnyFile, kArchive, kCompressedFile };

  static ArchiveReader ofFile(const std::filesystem::path& path, Kind kind = Kind::kAnyFile);
  // The bytes must outlive the reader.
  static ArchiveReader ofBytes(std::string name, std::string_view bytes, Kind kind = Kind::kAnyFile);

  // Moves to the next regular file or link. Nothing at the end.
  absl::StatusOr<std::optional<ArchiveMember>> next();
  // The next member's first bytes, as far as they can be read.
  std::string head(std::size_t size);
  // Known after the first call of next.
  bool isArchive() const;
  // Appends the current member's next bytes until `bytes` holds `size`, or the member ends.
  absl::Status readUpTo(std::size_t size, std::string& bytes, const std::stop_token& stop = {});
  // Hands the rest of the current member to `sink`, and stops if that fails.
  absl::Status readAll(const BlockSink& sink);

 private:
  ArchiveReader(std::string name, Kind kind);
  void openThroughDecompressor(std::function<std::string_view()> input);
  absl::Status checkEnd() const;
  absl::Status error() const;
  absl::Status error(const char* cause) const;

  std::string name_;
  Kind kind_;
  // Feeds `reader_`, if it is set. Shared only so that its type can stay incomplete here.
  std::shared_ptr<Decompressor> decompressor_;
  std::unique_ptr<archive, int (*)(archive*)> reader_;
  bool isOpen_ = false;
  // Of the current member, by its header. libarchive would notice only at the end that there are more.
  std::optional<std::int64_t> bytesLeft_;
};

}  // namespace opdiff
