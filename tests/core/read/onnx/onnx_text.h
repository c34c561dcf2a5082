// Small ONNX models as protobuf text.
//
//   onnxModel(onnxInput("x", "2,3") + onnxNode("Relu", "x", "y") + onnxOutput("y"))
#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <string>

namespace opdiff::test {

// `more` goes beside the graph.
inline std::string onnxModel(const std::string& graph, int opset = 18, const std::string& more = "") {
  return absl::StrFormat("ir_version: 10\ngraph {\n%s}\n%sopset_import { version: %d }\n", graph, more, opset);
}

// Names are parted by spaces, and "-" is one that is omitted. A domain stands before the op's last dot.
inline std::string onnxNode(const std::string& op, const std::string& inputs, const std::string& outputs,
                            const std::string& more = "") {
  const std::size_t dot = op.rfind('.');
  std::string text = absl::StrFormat(R"(node { op_type: "%s")", op.substr(dot + 1));
  if (dot != std::string::npos) absl::StrAppendFormat(&text, R"( domain: "%s")", op.substr(0, dot));
  for (const auto& [field, names] : {std::pair("input", inputs), std::pair("output", outputs)}) {
    for (const absl::string_view name : absl::StrSplit(names, ' ', absl::SkipEmpty()))
      absl::StrAppendFormat(&text, R"( %s: "%s")", field, name == "-" ? "" : name);
  }
  return text + " " + more + " }\n";
}

inline std::string onnxAttribute(const std::string& name, const std::string& value) {
  return absl::StrFormat(R"(attribute { name: "%s" %s } )", name, value);
}

// Of floats. The sizes are numbers or names: "batch,4".
inline std::string onnxValue(const std::string& field, const std::string& name, const std::string& sizes) {
  std::string shape;
  for (const absl::string_view size : absl::StrSplit(sizes, ',', absl::SkipEmpty())) {
    shape += absl::ascii_isdigit(size.front()) ? absl::StrFormat("dim { dim_value: %s } ", size)
                                               : absl::StrFormat(R"(dim { dim_param: "%s" } )", size);
  }
  return absl::StrFormat("%s { name: \"%s\" type { tensor_type { elem_type: 1 shape { %s} } } }\n", field, name, shape);
}

inline std::string onnxInput(const std::string& name, const std::string& sizes = "2") {
  return onnxValue("input", name, sizes);
}

// Without a type.
inline std::string onnxOutput(const std::string& name) { return absl::StrFormat("output { name: \"%s\" }\n", name); }

inline std::string onnxWeight(const std::string& name, const std::string& fields) {
  return absl::StrFormat("initializer { name: \"%s\" %s }\n", name, fields);
}

inline const std::string kRuntimeOpset = "opset_import { domain: \"com.microsoft\" version: 1 }\n";

}  // namespace opdiff::test
