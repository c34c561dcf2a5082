#include "core/read/onnx/values.h"

#include <absl/strings/str_format.h>

namespace opdiff::onnx {

Value* Values::findOwn(std::string_view name) {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : &found->second;
}

// Recurses as deep as the subgraphs nest, which the parser has bounded.
Value Values::find(std::string_view name) {
  if (const Value* own = findOwn(name)) return *own;
  Node node{.name = builder_.intern(name), .graph = graph_, .purity = Purity::kTotal, .synthetic = true};
  Value value;
  if (outer_ == nullptr) {
    node.op = builder_.intern("missing");
    node.opClass = OpClass::kDangling;
    builder_.warn(absl::StrFormat("%s uses '%s', which nothing defines", builder_.graph(graph_).name.view(), name));
    builder_.addLostPart(
        {"value",
         "a node uses it, but it was stripped or the file is damaged; compare the model with its initializers"});
  } else {
    value = outer_->find(name);
    captured_.push_back(value.source);
    node.op = builder_.intern("captured");
    node.position = takePosition();
    node.opClass = OpClass::kParameter;
    node.law = Law::kCaptured;
  }
  value.source = {builder_.addNode(node)};
  if (value.type != nullptr) builder_.addType(value.source.node, value.type);
  define(name, value);
  return value;
}

}  // namespace opdiff::onnx
