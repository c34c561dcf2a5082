#include "core/read/archive.h"

#include <absl/strings/str_format.h>
#include <archive.h>
#include <archive_entry.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/file_bytes.h"
#include "core/read/main_file.h"

namespace opdiff {
namespace {

constexpr std::size_t kTarMagicOffset = 257;
constexpr std::size_t kBlockBytes = 1 << 18;

// Goes through the regular files of an archive once.
class Members {
 public:
  explicit Members(const Source& source) : source_(source), reader_(archive_read_new(), archive_read_free) {
    archive_read_support_format_tar(reader_.get());
    archive_read_support_format_zip(reader_.get());
    isOpen_ = archive_read_open_memory(reader_.get(), source.bytes.data(), source.bytes.size()) == ARCHIVE_OK;
  }

  // Nothing at the end.
  absl::StatusOr<std::optional<std::filesystem::path>> next() {
    while (true) {
      OPDIFF_RETURN_IF_ERROR(source_.checkStop());
      const int outcome = isOpen_ ? archive_read_next_header(reader_.get(), &entry_) : ARCHIVE_FATAL;
      if (outcome == ARCHIVE_EOF) return std::nullopt;
      if (outcome != ARCHIVE_OK && outcome != ARCHIVE_WARN) return damaged();
      // Null if the name cannot be written in the locale's characters.
      const char* name = archive_entry_pathname(entry_);
      std::filesystem::path path(name != nullptr ? name : "?");
      // macOS adds a hidden twin to each file that it packs.
      if (archive_entry_filetype(entry_) == AE_IFREG && !path.filename().string().starts_with('.')) return path;
    }
  }

  // Of the member that next() returned.
  absl::Status unpackTo(const BlockSink& sink) {
    if (std::cmp_greater(archive_entry_size(entry_), kMostFileBytes)) return tooLarge(source_, "the file unpacks to");
    std::string block(kBlockBytes, '\0');
    for (la_int64_t total = 0;;) {
      const la_ssize_t count = archive_read_data(reader_.get(), block.data(), block.size());
      if (count <= 0) return count == 0 ? absl::OkStatus() : damaged();
      total += count;
      if (archive_entry_size_is_set(entry_) != 0 && total > archive_entry_size(entry_)) return overlong(source_);
      OPDIFF_RETURN_IF_ERROR(sink(std::string_view(block).substr(0, count)));
    }
  }

 private:
  absl::Status damaged() const {
    const char* cause = archive_error_string(reader_.get());
    return source_.error(absl::StrFormat("the archive is cut short or damaged (%s); copy or pack it again",
                                         cause != nullptr ? cause : "it ends too early"));
  }

  const Source& source_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_;
  archive_entry* entry_ = nullptr;
  bool isOpen_ = false;
};

absl::StatusOr<std::vector<std::filesystem::path>> listMembers(const Source& source) {
  std::vector<std::filesystem::path> paths;
  Members members(source);
  while (true) {
    OPDIFF_ASSIGN_OR_RETURN(std::optional<std::filesystem::path> path, members.next());
    if (!path) return paths;
    paths.push_back(*std::move(path));
  }
}

}  // namespace

absl::Status overlong(const Source& source) {
  return source.error("the archive is damaged (a file is longer than its header says); copy or pack it again");
}

bool isArchive(std::string_view bytes) {
  if (bytes.starts_with("PK\x03\x04")) return true;
  // The padding of the first name keeps a text that says "ustar" just there from passing.
  return bytes.size() > kTarMagicOffset && bytes.substr(kTarMagicOffset).starts_with("ustar") &&
         bytes[kTarMagicOffset - 1] == '\0';
}

absl::StatusOr<std::string> mainMemberOf(const Source& source) {
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<std::filesystem::path> paths, listMembers(source));
  const std::optional<std::size_t> index = paths.size() == 1 ? 0 : findMainFile(paths);
  if (!index) {
    return source.error("this archive holds " + counted(std::ssize(paths), "file") +
                        "; unpack it and name one, or run 'opdiff passes' on it if it is a compiler's dump");
  }
  return gatherUnpacked(source, [&](const BlockSink& sink) {
    Members members(source);
    for (std::size_t i = 0; i <= *index; ++i) OPDIFF_RETURN_IF_ERROR(members.next().status());
    return members.unpackTo(sink);
  });
}

}  // namespace opdiff
