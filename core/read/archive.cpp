#include "core/read/archive.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/archive_reader.h"
#include "core/read/file_bytes.h"
#include "core/read/main_file.h"

namespace opdiff {
namespace {

constexpr std::size_t kTarMagicOffset = 257;

ArchiveReader readerOf(const Source& source) {
  return ArchiveReader::ofBytes(source.name, source.bytes, ArchiveReader::Kind::kArchive);
}

// The next member that could be the graph. Nothing at the end.
absl::StatusOr<std::optional<ArchiveMember>> nextCandidate(const Source& source, ArchiveReader& reader) {
  while (true) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    OPDIFF_ASSIGN_OR_RETURN(std::optional<ArchiveMember> member, reader.next());
    if (!member) return member;
    // macOS adds a hidden twin to each file that it packs.
    const bool isHidden = std::filesystem::path(member->name).filename().native().starts_with('.');
    if (!isHidden && member->linkedTo.empty()) return member;
  }
}

absl::StatusOr<std::vector<ArchiveMember>> listCandidates(const Source& source) {
  std::vector<ArchiveMember> members;
  ArchiveReader reader = readerOf(source);
  while (true) {
    OPDIFF_ASSIGN_OR_RETURN(std::optional<ArchiveMember> member, nextCandidate(source, reader));
    if (!member) return members;
    members.push_back(*std::move(member));
  }
}

}  // namespace

bool isArchive(std::string_view bytes) {
  if (bytes.starts_with("PK\x03\x04")) return true;
  // The padding of the first name keeps a text that says "ustar" just there from passing.
  return bytes.size() > kTarMagicOffset && bytes.substr(kTarMagicOffset).starts_with("ustar") &&
         bytes[kTarMagicOffset - 1] == '\0';
}

absl::StatusOr<MainMember> mainMemberOf(const Source& source) {
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<ArchiveMember> members, listCandidates(source));
  std::vector<std::filesystem::path> paths(members.size());
  std::ranges::transform(members, paths.begin(), &ArchiveMember::name);
  const std::optional<std::size_t> index = paths.size() == 1 ? 0 : findMainFile(paths);
  if (!index) {
    return source.error("this archive holds " + counted(std::ssize(paths), "file") +
                        "; unpack it and name one, or run 'opdiff passes' on it if it is a compiler's dump");
  }
  if (members[*index].size > kMostFileBytes) return tooLarge(source, "the file unpacks to");
  const auto unpackAll = [&](const BlockSink& sink) {
    ArchiveReader reader = readerOf(source);
    for (std::size_t i = 0; i <= *index; ++i) OPDIFF_RETURN_IF_ERROR(nextCandidate(source, reader).status());
    return reader.readAll(sink);
  };
  OPDIFF_ASSIGN_OR_RETURN(std::string bytes, gatherUnpacked(source, unpackAll));
  return MainMember{paths[*index], std::move(bytes)};
}

}  // namespace opdiff
