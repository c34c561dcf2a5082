// Reads what jax.export serialises: a flatbuffer, one of whose root's fields is a portable artifact.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/read/mlir/terms.h"

namespace opdiff::mlir {

struct ExportedModule {
  std::string_view bytecode;
  // The file ends inside it.
  bool isCut = false;
};

// Nothing if the bytes are no such flatbuffer.
std::optional<ExportedModule> findExportedModule(std::string_view bytes);

// What it says beside the module: its platforms, how arguments and results nest, and whether it holds a VJP. Nothing if
// these are damaged or cut.
std::optional<std::vector<Field>> exportAttributes(std::string_view bytes, Terms& terms);

// The same keys for a module that came without them.
std::vector<Field> unheldExportAttributes(Terms& terms);

}  // namespace opdiff::mlir
