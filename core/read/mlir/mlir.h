// Reads MLIR in any dialect, StableHLO above all. Every encoding of one module gives the same graphs.
#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "core/graph/module.h"
#include "core/read/source.h"

namespace opdiff {

class ModuleBuilder;

// Pretty or generic. Each part of a split file or a pass log has a top-level graph of its own.
bool looksLikeMlirText(std::string_view bytes);
absl::StatusOr<Module> readMlirText(const Source& source);

// Plain, or a VHLO portable artifact.
bool looksLikeMlirBytecode(std::string_view bytes);
absl::StatusOr<Module> readMlirBytecode(const Source& source);

// What `jax.export.Exported.serialize()` returns. The graphs of its VJP are embedded, and start with "vjp/".
bool looksLikeJaxExport(std::string_view bytes);
absl::StatusOr<Module> readJaxExport(const Source& source);

// Adds the module in `source.bytes`, bytecode or text, to another format's module, and returns its entry function.
// Its graphs are embedded and none is top-level. Their names start with `namePrefix`, which the caller makes unique.
// Warnings go to `builder`. A module that cannot be parsed adds nothing.
absl::StatusOr<GraphId> addEmbeddedMlir(const Source& source, std::string_view namePrefix, ModuleBuilder& builder);

}  // namespace opdiff
