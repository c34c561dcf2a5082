// Refuses a file that protobuf cannot parse for its size, without bringing it into memory.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <filesystem>

#include "core/read/source.h"

namespace opdiff {

// Fails for an HLO proto, or a binary GraphDef's node or library, of over kMostMessageBytes. `path` is a regular file
// of `size` bytes, and `source` names it. Any other trouble is left to the readers.
absl::Status refuseOversizeProto(const Source& source, const std::filesystem::path& path, std::uint64_t size);

}  // namespace opdiff
