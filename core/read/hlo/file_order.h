// Reads HLO for a converter that numbers instructions as the file lists them. readFile would put those of a proto in
// the order of its schedule.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>

#include "core/graph/module.h"

namespace opdiff {

// Takes any HLO that readFile does, and an HloProto in JSON, of which it keeps no attributes.
// Fails with kFailedPrecondition for a proto that parses but has no entry computation, as an empty one does.
absl::StatusOr<std::shared_ptr<const Module>> readHloInFileOrder(const std::filesystem::path& path);

}  // namespace opdiff
