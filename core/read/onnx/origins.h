// Where a node came from, as PyTorch's exporters record it.
//
// TorchScript's writes the scope into the name, "/layers/layers.0/attention/MatMul", and if it is verbose the stack
// into the doc_string. Dynamo's has both in metadata_props. Both give the scope "layers/layers.0/attention".
#pragma once

#include <string_view>

#include "core/base/text_map.h"
#include "core/graph/module_builder.h"

namespace opdiff::onnx {

class NodeProto;

// The nodes must outlive it.
class Origins {
 public:
  explicit Origins(ModuleBuilder& builder) : builder_(builder) {}

  // `name` is the node's own, or what stands for it.
  Origin of(const NodeProto& node, std::string_view name);

 private:
  FrameId stackOf(std::string_view text);

  ModuleBuilder& builder_;
  TextMap<FrameId> stacks_;
};

}  // namespace opdiff::onnx
