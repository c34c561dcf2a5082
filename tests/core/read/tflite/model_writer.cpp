#include "tests/core/read/tflite/model_writer.h"

#include <absl/strings/str_format.h>
#include <flatbuffers/idl.h>

#include <algorithm>
#include <stdexcept>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/files.h"

namespace opdiff::test {

std::string liteModel(std::string_view members, std::string_view from, std::string_view to) {
  const std::string schema =
      replaced(contentsOf(sourcePath("core/read/tflite/lite_model.fbs")), "include \"lite_options.fbs\";",
               contentsOf(sourcePath("core/read/tflite/lite_options.fbs")));
  flatbuffers::Parser parser;
  if (!parser.Parse(replaced(schema, from, to).c_str()) ||
      !parser.Parse(absl::StrFormat("{version: 3, %s}", members).c_str()))
    throw std::runtime_error(parser.error_);
  return {reinterpret_cast<const char*>(parser.builder_.GetBufferPointer()), parser.builder_.GetSize()};
}

std::string OneOperator::members() const {
  return absl::StrFormat(R"(operator_codes: [{%s}], buffers: [{}, {%s}, %s], subgraphs: [{inputs: [0], outputs: [2],
      tensors: [{name: "x", shape: [2]}, {name: "w", buffer: 1, %s}, {name: "y", shape: [2]}, %s],
      operators: [{inputs: [0, 1], outputs: [2], %s}]}])",
                         code, data, moreBuffers, w, moreTensors, op);
}

Verdict verdictOnModels(const std::string& before, const std::string& after) {
  return diffOf(before, after)->verdict();
}

std::string valueInOp(const std::string& model, std::string_view op, std::string_view key) {
  const auto module = readContents(model);
  const auto node = std::ranges::find(module->nodes(), op, [](const Node& each) { return each.op.view(); });
  if (node == module->nodes().end()) throw std::runtime_error("no node has the op " + std::string(op));
  const Attribute* attribute = module->findAttribute(static_cast<NodeId>(node - module->nodes().begin()), key);
  return attribute == nullptr ? "absent" : attribute->value.str();
}

}  // namespace opdiff::test
