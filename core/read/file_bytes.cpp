#include "core/read/file_bytes.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "core/base/huge_pages.h"
#include "core/base/platform.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/archive.h"
#include "core/read/model_folder.h"
#include "core/read/oversize_proto.h"
#include "core/read/text_encoding.h"

namespace opdiff {
namespace {

using namespace std::string_view_literals;

constexpr std::array kCompressionMagics{"\x1f\x8b\x08"sv, "\xfd\x37zXZ\0"sv, "\x28\xb5\x2f\xfd"sv, "P*M\x18"sv,
                                        "BZh"sv};
constexpr std::size_t kReadBytes = 1 << 18;
constexpr std::uint64_t kMostUncountedBytes = 256 << 20;

absl::Status systemError(const Source& source, std::string_view action, int code) {
  const std::string message =
      messageOf(source.error(absl::StrFormat("cannot %s the file: %s", action, std::generic_category().message(code))));
  return code == ENOENT ? absl::NotFoundError(message) : absl::UnavailableError(message);
}

// Files are copied, not mapped: a mapped file that is rewritten while it is read ends the process.
absl::StatusOr<std::string> readToEnd(const Source& source, std::FILE* file) {
  const std::optional<FileFacts> facts = factsOf(file);
  if (!facts) return systemError(source, "read", errno);
  if (facts->isFolder) return source.error("this is a folder; name one of the graph files in it");
  const std::uint64_t expectedSize = facts->size;
  if (expectedSize > kMostFileBytes) return tooLarge(source, "the file holds");

  std::string bytes;
  reserveInHugePages(bytes, expectedSize + kReadBytes);
  while (std::feof(file) == 0) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    const std::size_t size = bytes.size();
    bytes.resize(size + kReadBytes);
    bytes.resize(size + std::fread(bytes.data() + size, 1, kReadBytes, file));
    if (std::ferror(file) != 0) return systemError(source, "read", errno);
    if (bytes.size() > kMostFileBytes) return tooLarge(source, "the file holds");
  }
  return bytes;
}

absl::Status inflate(const Source& source, const BlockSink& sink) {
  ArchiveReader reader = ArchiveReader::ofBytes(source.name, source.bytes, ArchiveReader::Kind::kCompressedFile);
  OPDIFF_ASSIGN_OR_RETURN(const std::optional<ArchiveMember> member, reader.next());
  return member ? reader.readAll(sink) : absl::OkStatus();
}

void decodeText(std::string& bytes) {
  normaliseEncoding(bytes);
  if (std::optional<std::string> value = unquotePython(bytes)) bytes = *std::move(value);
}

}  // namespace

std::string displayName(const std::filesystem::path& path) { return path == "-" ? "standard input" : path.string(); }

absl::StatusOr<std::string> loadFile(const std::filesystem::path& path, const std::stop_token& stop) {
  const Source source{.name = displayName(path), .stop = stop};
  if (path == "-") return readToEnd(source, stdin);
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (!file) return systemError(source, "open", errno);
  return readToEnd(source, file.get());
}

bool isCompressed(std::string_view bytes) {
  return std::ranges::any_of(kCompressionMagics, [bytes](std::string_view magic) { return bytes.starts_with(magic); });
}

absl::StatusOr<std::string> decompress(const Source& source) {
  return gatherUnpacked(source, [&](const BlockSink& sink) { return inflate(source, sink); });
}

absl::Status tooLarge(const Source& source, std::string_view what) {
  return source.error(absl::StrFormat("%s more than the limit of %d GiB", what, kMostFileBytes >> 30));
}

absl::StatusOr<std::string> gatherUnpacked(const Source& source,
                                           const std::function<absl::Status(const BlockSink&)>& unpackAll) {
  std::string bytes;
  std::uint64_t total = 0;
  std::uint64_t mostKept = kMostUncountedBytes;
  const BlockSink sink = [&](std::string_view block) {
    total += block.size();
    if (total <= mostKept) bytes += block;
    return total > kMostFileBytes ? tooLarge(source, "the file unpacks to") : source.checkStop();
  };
  OPDIFF_RETURN_IF_ERROR(unpackAll(sink));
  if (total <= mostKept) return bytes;
  mostKept = std::exchange(total, 0);
  bytes.clear();
  bytes.reserve(mostKept);
  OPDIFF_RETURN_IF_ERROR(unpackAll(sink));
  return bytes;
}

absl::Status unpack(std::string_view name, std::string& bytes, const std::stop_token& stop,
                    std::unique_ptr<ModelFolder>* folder) {
  const Source source{.name = std::string(name), .stop = stop};
  const std::size_t packedSize = bytes.size();
  if (isCompressed(bytes)) {
    OPDIFF_ASSIGN_OR_RETURN(bytes, decompress({source.name, bytes, stop}));
  }
  if (isArchive(bytes)) {
    ArchiveReader reader = ArchiveReader::ofBytes(source.name, bytes, ArchiveReader::Kind::kArchive);
    OPDIFF_ASSIGN_OR_RETURN(bytes, mainMemberOf(source, std::move(reader), packedSize, folder));
  }
  decodeText(bytes);
  return absl::OkStatus();
}

absl::StatusOr<std::string> loadUnpacked(const std::filesystem::path& path, const std::stop_token& stop,
                                         std::unique_ptr<ModelFolder>* folder) {
  const std::optional<FileFacts> facts = path == "-" ? std::nullopt : factsOf(path);
  const bool isRegular = facts && facts->isRegular;
  if (isRegular && isArchiveFile(path)) {
    ArchiveReader reader = ArchiveReader::ofFile(path, ArchiveReader::Kind::kArchive);
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, mainMemberOf({path, {}, stop}, std::move(reader), facts->size, folder));
    decodeText(bytes);
    return bytes;
  }
  if (isRegular && facts->size <= kMostFileBytes)
    OPDIFF_RETURN_IF_ERROR(refuseOversizeProto({displayName(path), {}, stop}, path, facts->size));
  if (isRegular && folder != nullptr) *folder = std::make_unique<ModelFolder>(path);
  OPDIFF_ASSIGN_OR_RETURN(std::string bytes, loadFile(path, stop));
  OPDIFF_RETURN_IF_ERROR(unpack(displayName(path), bytes, stop, folder));
  return bytes;
}

}  // namespace opdiff
