#include "core/read/archive_reader.h"

#include <absl/strings/str_format.h>
#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <fstream>
#include <new>
#include <utility>

#include "core/base/status.h"
#include "core/read/decompressor.h"
#include "core/read/source.h"

namespace opdiff {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;

// libarchive turns names into the thread's locale, and loses those that it cannot hold.
class Utf8Names {
 public:
  Utf8Names() {
    static auto* const kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(kUtf8);
  }
  ~Utf8Names() { uselocale(previous_); }
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;

 private:
  locale_t previous_;
};

std::string memberName(const char* name) {
  return name == nullptr ? "" : std::filesystem::path(name).lexically_normal().relative_path().string();
}

std::string targetOf(archive_entry* entry) {
  const char* symbolic = archive_entry_symlink(entry);
  if (symbolic == nullptr) return memberName(archive_entry_hardlink(entry));
  const std::filesystem::path own = memberName(archive_entry_pathname(entry));
  return (own.parent_path() / symbolic).lexically_normal();
}

Decompressor::Input blocksOf(std::shared_ptr<std::ifstream> file) {
  return [file = std::move(file), block = std::string(kBlockBytes, '\0')]() mutable {
    return std::string_view(block).substr(0, file->read(block.data(), kBlockBytes).gcount());
  };
}

bool needsDecompressor(std::ifstream& file) {
  std::string head(4, '\0');
  file.read(head.data(), std::ssize(head)).seekg(0);
  return isGzipOrZstd(head);
}

la_ssize_t readInflated(archive* /*reader*/, void* stream, const void** start) {
  const std::optional<std::string_view> block = static_cast<Decompressor*>(stream)->next();
  if (!block) return ARCHIVE_FATAL;
  *start = block->data();
  return std::ssize(*block);
}

}  // namespace

ArchiveReader::ArchiveReader(std::string name, Kind kind)
    : name_(std::move(name)), kind_(kind), reader_(archive_read_new(), archive_read_free) {
  if (!reader_) throw std::bad_alloc();
  archive_read_support_filter_bzip2(reader_.get());
  archive_read_support_filter_xz(reader_.get());
  if (kind != Kind::kArchive) {
    archive_read_support_format_empty(reader_.get());
    archive_read_support_format_raw(reader_.get());
  }
  if (kind != Kind::kCompressedFile) {
    archive_read_support_format_tar(reader_.get());
    archive_read_support_format_zip(reader_.get());
    // Goes on past the end mark, to any archive that was appended and to the compressed stream's checksum.
    archive_read_set_format_option(reader_.get(), "tar", "read_concatenated_archives", "1");
  }
}

ArchiveReader ArchiveReader::ofFile(const std::filesystem::path& path, Kind kind) {
  ArchiveReader reader(path.string(), kind);
  auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  // libarchive seeks in what it opens itself. A pipe cannot be looked into first.
  if (std::error_code ignored; *file && (std::filesystem::is_other(path, ignored) || needsDecompressor(*file))) {
    reader.openThroughDecompressor(blocksOf(std::move(file)));
  } else {
    reader.isOpen_ = archive_read_open_filename(reader.reader_.get(), path.c_str(), kBlockBytes) == ARCHIVE_OK;
  }
  return reader;
}

ArchiveReader ArchiveReader::ofBytes(std::string name, std::string_view bytes, Kind kind) {
  ArchiveReader reader(std::move(name), kind);
  if (isGzipOrZstd(bytes)) {
    reader.openThroughDecompressor([bytes]() mutable { return std::exchange(bytes, {}); });
    return reader;
  }
  archive* own = reader.reader_.get();
  reader.isOpen_ = archive_read_open_memory(own, bytes.data(), bytes.size()) == ARCHIVE_OK &&
                   (kind != Kind::kCompressedFile || archive_filter_code(own, 0) != ARCHIVE_FILTER_NONE);
  return reader;
}

void ArchiveReader::openThroughDecompressor(Decompressor::Input input) {
  decompressor_ = std::make_shared<Decompressor>(std::move(input));
  isOpen_ = archive_read_open(reader_.get(), decompressor_.get(), nullptr, readInflated, nullptr) == ARCHIVE_OK;
}

absl::Status ArchiveReader::checkEnd() const {
  if (decompressor_ && decompressor_->failure() != nullptr) return error();
  archive* own = reader_.get();
  const bool isTar = (archive_format(own) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
  // libarchive takes the end of the bytes for the end of a tar, where the mark should have been.
  if (isTar && archive_filter_bytes(own, 0) == archive_read_header_position(own)) return error("it has no end mark");
  return absl::OkStatus();
}

absl::Status ArchiveReader::error() const {
  if (decompressor_ && decompressor_->failure() != nullptr) return error(decompressor_->failure());
  const char* cause = archive_error_string(reader_.get());
  return error(cause != nullptr ? cause : "it ends too early");
}

absl::Status ArchiveReader::error(const char* cause) const {
  const char* what = kind_ == Kind::kArchive          ? "the archive is cut short or damaged"
                     : kind_ == Kind::kCompressedFile ? "the compressed file is cut short or damaged"
                                                      : "the file is cut short, damaged or unreadable";
  return Source{name_}.error(absl::StrFormat("%s (%s); copy or pack it again", what, cause));
}

absl::StatusOr<std::optional<ArchiveMember>> ArchiveReader::next() {
  if (!isOpen_) return error();
  const Utf8Names names;
  while (true) {
    archive_entry* entry = nullptr;
    const int outcome = archive_read_next_header(reader_.get(), &entry);
    if (outcome == ARCHIVE_EOF) {
      OPDIFF_RETURN_IF_ERROR(checkEnd());
      return std::nullopt;
    }
    if (outcome != ARCHIVE_OK && outcome != ARCHIVE_WARN) return error();
    std::string linkedTo = targetOf(entry);
    if (archive_entry_filetype(entry) != AE_IFREG && linkedTo.empty()) continue;
    bytesLeft_ = archive_entry_size_is_set(entry) != 0 ? std::optional(archive_entry_size(entry)) : std::nullopt;
    constexpr std::int64_t kLatestSecond = 9'000'000'000;
    const std::int64_t seconds = std::clamp<std::int64_t>(archive_entry_mtime(entry), 0, kLatestSecond);
    return ArchiveMember{.name = memberName(archive_entry_pathname(entry)),
                         .size = static_cast<std::uint64_t>(archive_entry_size(entry)),
                         .time = seconds * 1'000'000'000 + archive_entry_mtime_nsec(entry),
                         .linkedTo = std::move(linkedTo)};
  }
}

std::string ArchiveReader::head(std::size_t size) {
  std::string bytes;
  if (const auto member = next(); member.ok() && *member) readUpTo(size, bytes).IgnoreError();
  return bytes;
}

bool ArchiveReader::isArchive() const {
  const int format = archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK;
  return format == ARCHIVE_FORMAT_TAR || format == ARCHIVE_FORMAT_ZIP;
}

absl::Status ArchiveReader::readUpTo(std::size_t size, std::string& bytes, const std::stop_token& stop) {
  const Source source{.name = name_, .stop = stop};
  while (bytes.size() < size) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    const std::size_t start = bytes.size();
    bytes.resize(start + std::min(kBlockBytes, size - start));
    const la_ssize_t count = archive_read_data(reader_.get(), bytes.data() + start, bytes.size() - start);
    bytes.resize(start + static_cast<std::size_t>(std::max<la_ssize_t>(count, 0)));
    if (count < 0) return error();
    if (count == 0) break;
    if (bytesLeft_ && count > *bytesLeft_) return error("a file is longer than its header says");
    if (bytesLeft_) *bytesLeft_ -= count;
  }
  return absl::OkStatus();
}

absl::Status ArchiveReader::readAll(const BlockSink& sink) {
  for (std::string block;; block.clear()) {
    OPDIFF_RETURN_IF_ERROR(readUpTo(kBlockBytes, block));
    if (block.empty()) return absl::OkStatus();
    OPDIFF_RETURN_IF_ERROR(sink(block));
  }
}

}  // namespace opdiff
