// What the names of nodes and values are good for.
#pragma once

#include <string_view>

namespace opdiff::onnx {

// Whether an exporter made it of a counter, so that one edit shifts it: "123", "onnx::Conv_120", "val_7",
// "node_relu_1", "Conv_12". `op` is the type of its node, if it has one.
bool isGenerated(std::string_view name, std::string_view op = {});

// What a node would be called if it had given this value first: "/conv1/Conv" for "/conv1/Conv_output_0", and
// "dense/MatMul" for "dense/MatMul:0".
std::string_view withoutPort(std::string_view value);

}  // namespace opdiff::onnx
