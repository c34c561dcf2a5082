// Finds the module in what jax.export serialises: a flatbuffer, one of whose root's fields is a portable artifact.
#pragma once

#include <optional>
#include <string_view>

namespace opdiff::mlir {

struct ExportedModule {
  std::string_view bytecode;
  // The file ends inside it.
  bool isCut = false;
};

// Nothing if the bytes are no such flatbuffer.
std::optional<ExportedModule> findExportedModule(std::string_view bytes);

}  // namespace opdiff::mlir
