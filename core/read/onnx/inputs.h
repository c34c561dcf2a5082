// An input that is omitted before another has no edge, so a node's slots can lag behind ONNX's positions. The node
// then has an attribute that lists those omitted: "1 (min)".
#pragma once

#include <cstddef>
#include <string_view>

#include "core/graph/module.h"

namespace opdiff::onnx {

inline constexpr std::string_view kOmittedInputs = "omitted inputs";

// The edge of the input at that position in the op's schema. Null if it is omitted.
const Edge* inputAt(const Module& module, NodeId node, std::size_t position);

}  // namespace opdiff::onnx
