#include "core/read/onnx/names.h"

namespace opdiff::onnx {

bool isGenerated(std::string_view name, std::string_view op) {
  if (name.starts_with("node_")) return true;
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  if (stem.size() == name.size()) return false;
  const bool isOp = stem.size() == op.size() + 1 && stem.starts_with(op) && stem.ends_with('_');
  return stem.empty() || isOp || stem == "val_" || stem == "input." || stem.starts_with("onnx::") ||
         stem.ends_with("__");
}

std::string_view withoutPort(std::string_view value) {
  for (const std::string_view port : {"_output_0", ":0"}) {
    if (value.ends_with(port)) return value.substr(0, value.size() - port.size());
  }
  return value;
}

}  // namespace opdiff::onnx
