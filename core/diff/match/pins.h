// Pairs that the user dictates or forbids.
#pragma once

#include <absl/status/statusor.h>

#include "core/diff/matching.h"
#include "core/diff/options.h"

namespace opdiff {

struct Pins {
  std::vector<Sided<NodeId>> pinned;
  std::vector<Sided<NodeId>> broken;
};

// Fails unless each name is that of exactly one node, and no node is pinned twice.
absl::StatusOr<Pins> findPins(const ModulePair& modules, const DiffOptions& options);

}  // namespace opdiff
