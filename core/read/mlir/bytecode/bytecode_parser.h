// Reads the operations of MLIR bytecode.
#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "core/read/mlir/program.h"
#include "core/read/source.h"

namespace opdiff::mlir {

// `part` is a view into source.bytes that starts at the magic number. VHLO comes out as StableHLO.
absl::Status parseBytecode(const Source& source, std::string_view part, Program& program);

}  // namespace opdiff::mlir
