// An HLO module as a ProGraML ProgramGraph, with the nodes and edges of ProGraML's xla2graph in the same order.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>

#include "core/graph/module.h"

namespace opdiff {

enum class ProtoEncoding : std::uint8_t { kText, kBinary, kJson };

// Fails if an operand names no instruction.
absl::StatusOr<std::string> programGraph(const Module& module, ProtoEncoding encoding);

}  // namespace opdiff
