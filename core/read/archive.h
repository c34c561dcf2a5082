// Takes the one graph file out of a tar or zip archive, as people attach it to a report or download a model.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "core/read/source.h"

namespace opdiff {

// Whether the bytes start as a tar or a zip archive.
bool isArchive(std::string_view bytes);

struct MainMember {
  std::filesystem::path path;
  std::string bytes;
};

// The member that stands for the archive: its only file, or else the one that findMainFile picks.
// Fails if there is no such member.
absl::StatusOr<MainMember> mainMemberOf(const Source& source);

}  // namespace opdiff
