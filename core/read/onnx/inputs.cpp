#include "core/read/onnx/inputs.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "core/base/text.h"
#include "core/graph/borders.h"

namespace opdiff::onnx {

const Edge* inputAt(const Module& module, NodeId node, std::size_t position) {
  std::size_t slot = position;
  if (const Attribute* list = module.findAttribute(node, kOmittedInputs)) {
    for (const absl::string_view item : absl::StrSplit(toAbsl(list->value.view()), ", ")) {
      std::size_t omitted = 0;
      if (!absl::SimpleAtoi(item.substr(0, item.find(' ')), &omitted) || omitted > position) break;
      if (omitted == position) return nullptr;
      --slot;
    }
  }
  const std::span<const Edge> operands = ownOperands(module, node);
  return slot < operands.size() ? &operands[slot] : nullptr;
}

}  // namespace opdiff::onnx
