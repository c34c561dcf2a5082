// The sorted table of keys and values that a checkpoint's index is, in LevelDB's format.
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <string_view>

#include "core/read/stored_bytes.h"

namespace opdiff::tf {

inline constexpr std::string_view kSortedTableEnd = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

// Verifies every block's checksum.
absl::StatusOr<std::map<std::string, std::string>> readSortedTable(const StoredBytes& file);

}  // namespace opdiff::tf
