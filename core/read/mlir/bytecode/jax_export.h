// Reads what jax.export serialises: a FlatBuffer that holds a portable artifact, how to call it, and perhaps its VJP.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/read/mlir/terms.h"

namespace opdiff::mlir {

struct ExportedFunction {
  std::string_view bytecode;
  // All else that can alter what a call does, under the keys "export.*".
  std::vector<Field> attributes;
};

// Also true if the file ends inside its module.
bool isExport(std::string_view bytes);

// The function, its VJP, the VJP of that and so on. Nothing if the file is damaged or cut.
std::optional<std::vector<ExportedFunction>> readExport(std::string_view bytes, Terms& terms);

// The same keys for a module that came without them.
std::vector<Field> unheldExportAttributes(Terms& terms);

}  // namespace opdiff::mlir
