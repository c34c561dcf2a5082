// The sorted table of keys and values that a checkpoint's index is, in LevelDB's format.
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>

#include "core/read/stored_bytes.h"

namespace opdiff::tf {

// Verifies every block's checksum.
absl::StatusOr<std::map<std::string, std::string>> readSortedTable(const StoredBytes& file);

}  // namespace opdiff::tf
