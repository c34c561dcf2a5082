#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <flatbuffers/flexbuffers.h>

#include <numeric>

#include "core/graph/layers.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/core/read/tflite/model_writer.h"
#include "tests/core/read/work/work_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr const char* kCustomCode = R"(builtin_code: CUSTOM, custom_code: "Mine")";

std::string withCustomOptions(const std::vector<std::uint8_t>& bytes) {
  const auto format = [](std::string* text, std::uint8_t byte) { *text += std::to_string(byte); };
  return OneOperator{.code = kCustomCode, .op = "custom_options: [" + absl::StrJoin(bytes, ", ", format) + "]"}.bytes();
}

TEST_CASE("a TensorFlow Lite op is the greater of its two codes", "[tflite]") {
  const auto opOf = [](const char* code) {
    return opsOf(*readContents(OneOperator{.code = code}.bytes()), "main").at(2);
  };
  CHECK(opOf("deprecated_builtin_code: 18") == "MUL");
  CHECK(opOf("builtin_code: MUL") == "MUL");
  CHECK(opOf("deprecated_builtin_code: 127, builtin_code: GELU") == "GELU");
  CHECK(opOf("builtin_code: 999") == "BUILTIN_999");
  CHECK(opOf(kCustomCode) == "Mine");
  CHECK(verdictOnModels(OneOperator().bytes(),
                        OneOperator{.code = R"(builtin_code: CUSTOM, custom_code: "ADD")"}.bytes()) ==
        Verdict::kDifferent);
}

TEST_CASE("TensorFlow Lite options are attributes, with their defaults", "[tflite]") {
  const auto module = readContents(OneOperator{
      .code = "builtin_code: CONV_2D, version: 3",
      .op = "builtin_options_type: Conv2DOptions, builtin_options: {stride_w: 2, fused_activation_function: RELU6}"}
                                       .bytes());
  const NodeId conv = nodeNamed(*module, "y");
  CHECK(attributesOf(*module, conv) == Texts{"dilation_h_factor=1", "dilation_w_factor=1",
                                             "fused_activation_function=RELU6", "operator_code.version=3",
                                             "padding=SAME", "quantized_bias_type=f32", "stride_h=0", "stride_w=2"});
  CHECK(module->node(conv).detail == "RELU6");

  const std::string dot = OneOperator{.code = "builtin_code: STABLEHLO_DOT_GENERAL",
                                      .op = R"(builtin_options_2_type: StablehloDotGeneralOptions, builtin_options_2:
                                          {lhs_contracting_dimensions: [1, 5000000000], precision_config: [HIGH]})"}
                              .bytes();
  CHECK(valueInOp(dot, "STABLEHLO_DOT_GENERAL", "lhs_contracting_dimensions") == "[1, 5000000000]");
  CHECK(valueInOp(dot, "STABLEHLO_DOT_GENERAL", "precision_config") == "[HIGH]");
}

TEST_CASE("another op's table of options is not the op's own", "[tflite]") {
  const auto withTable = [](const std::string& table) {
    return OneOperator{.code = "builtin_code: MUL",
                       .op = "builtin_options_type: " + table + ", builtin_options: {fused_activation_function: RELU}"}
        .bytes();
  };
  CHECK(verdictOnModels(withTable("MulOptions"), withTable("DivOptions")) == Verdict::kDifferent);
}

TEST_CASE("what a newer TensorFlow Lite adds is withheld", "[tflite]") {
  const auto isWithheld = [](const OneOperator& model, std::string_view from, std::string_view to) {
    const std::string bytes = liteModel(model.members(), from, to);
    return verdictOnModels(bytes, bytes) == Verdict::kInconclusive;
  };
  CHECK(isWithheld({.op = "builtin_options_type: AbsOptions, builtin_options: {fresh: 1}"}, "table AbsOptions {}",
                   "table AbsOptions { fresh: int32; }"));
  CHECK(isWithheld({.op = "builtin_options_2_type: Fresh, builtin_options_2: {axis: 1}"}, "StablehloCaseOptions\n}",
                   "StablehloCaseOptions, Fresh: OneHotOptions }"));
  CHECK_FALSE(isWithheld({.op = "builtin_options_2_type: Fresh, builtin_options_2: {}"}, "StablehloCaseOptions\n}",
                         "StablehloCaseOptions, Fresh: OneHotOptions }"));
  CHECK(isWithheld({.w = "shape: [2], type: INT8, fresh: 1"}, "external_buffer: uint32;",
                   "external_buffer: uint32; fresh: int32;"));
  CHECK(isWithheld({.data = "data: [1, 2], fresh: 1"}, "offset: uint64; size: uint64;",
                   "offset: uint64; size: uint64; fresh: int32;"));
}

TEST_CASE("custom options are a map's members, or else bytes", "[tflite]") {
  flexbuffers::Builder map;
  map.Map([&] {
    map.Float("epsilon", 1e-20F);
    map.String("mode", "fast");
    map.Vector("sizes", [&] {
      map.Int(-1);
      map.Map([&] { map.Bool("on", true); });
    });
  });
  map.Finish();
  const auto module = readContents(withCustomOptions(map.GetBuffer()));
  CHECK(attributesOf(*module, nodeNamed(*module, "y")) ==
        Texts{"epsilon=1e-20", R"(mode="fast")", "operator_code.version=1", R"(sizes=[-1, {"on": true}])"});
  CHECK(valueInOp(withCustomOptions({'a', 'b', 1}), "Mine", "custom_options") == R"("ab\x01")");
}

TEST_CASE("custom options may lie after the flatbuffer", "[tflite]") {
  std::string model =
      OneOperator{.code = kCustomCode, .op = "large_custom_options_offset: 1000, large_custom_options_size: 3"}.bytes();
  model.resize(1000);
  CHECK(verdictOnModels(model + "abc", withCustomOptions({'a', 'b', 'c'})) == Verdict::kIdentical);
  CHECK(verdictOnModels(model + "abd", withCustomOptions({'a', 'b', 'c'})) == Verdict::kDifferent);
}

TEST_CASE("the operands of a TensorFlow Lite sum commute, and those of a difference do not", "[tflite]") {
  const auto swapped = [](const char* code) {
    const OneOperator model{.code = code};
    return verdictOnModels(model.bytes(), liteModel(replaced(model.members(), "[0, 1]", "[1, 0]")));
  };
  CHECK(swapped("builtin_code: ADD") == Verdict::kEquivalent);
  CHECK(swapped("builtin_code: SUB") == Verdict::kDifferent);
}

TEST_CASE("sums regroup only if they are neither clamped nor quantised", "[tflite]") {
  const auto verdict = [](const std::string& tensor, const std::string& op) {
    const auto sums = [&](const char* first, const char* second) {
      const std::string t = "{shape: [2], " + tensor + "}";
      return liteModel(
          absl::StrFormat(R"(operator_codes: [{}], subgraphs: [{tensors: [%s, %s, %s, %s, %s], inputs: [0, 1, 2],
          outputs: [4], operators: [{inputs: [%s], outputs: [3], %s}, {inputs: [%s], outputs: [4], %s}]}])",
                          t, t, t, t, t, first, op, second, op));
    };
    return diffOf(sums("0, 1", "3, 2"), sums("1, 2", "0, 3"), ignoring(Aspect::kRounding))->verdict();
  };
  CHECK(verdict("", "") == Verdict::kEquivalent);
  CHECK(verdict("type: INT8, quantization: {scale: [0.5]}", "") == Verdict::kDifferent);
  CHECK(verdict("", "builtin_options_type: AddOptions, builtin_options: {fused_activation_function: RELU}") ==
        Verdict::kDifferent);
}

TEST_CASE("an omitted input keeps its slot", "[tflite]") {
  const auto withInputs = [](const char* inputs) {
    return liteModel(replaced(OneOperator{.code = "builtin_code: LSTM"}.members(), "[0, 1]", inputs));
  };
  const auto module = readContents(withInputs("[0, -1, 1]"));
  CHECK(inputsOf(*module, nodeNamed(*module, "y")) == Texts{"x:0", "none:0", "w:0"});
  CHECK(verdictOnModels(withInputs("[0, -1, 1]"), withInputs("[0, 1, -1]")) == Verdict::kDifferent);
  CHECK(verdictOnModels(withInputs("[0, 1]"), withInputs("[0, 1, -1]")) == Verdict::kIdentical);
}

TEST_CASE("stateful TensorFlow Lite ops run in the order of their list", "[tflite]") {
  const auto model = [](const std::string& operators) {
    return liteModel(
        R"(operator_codes: [{builtin_code: VAR_HANDLE}, {builtin_code: READ_VARIABLE}, {builtin_code: ASSIGN_VARIABLE}],
        subgraphs: [{tensors: [{name: "x"}, {name: "v", type: RESOURCE}, {name: "y"}], inputs: [0], outputs: [2],
                     operators: [{outputs: [1]}, )" +
        operators + "]}]");
  };
  const std::string read = "{opcode_index: 1, inputs: [1], outputs: [2]},";
  const std::string assign = "{opcode_index: 2, inputs: [1, 0]},";
  CHECK(graphChanges(*diffOf(model(read + assign), model(assign + read))) ==
        Lines{"attr order of side effects: READ_VARIABLE y, then ASSIGN_VARIABLE assign_variable > "
              "ASSIGN_VARIABLE assign_variable, then READ_VARIABLE y"});
  CHECK(diffOf(model(read + assign), model(assign + read), ignoring(Aspect::kForm))->verdict() == Verdict::kDifferent);
}

TEST_CASE("a fused LSTM has its state and its intermediates", "[tflite]") {
  const OneOperator lstm{.code = "builtin_code: UNIDIRECTIONAL_SEQUENCE_LSTM",
                         .op = "intermediates: [3]",
                         .w = "shape: [2], is_variable: true",
                         .data = "",
                         .moreTensors = "{shape: [0], type: INT16, quantization: {scale: [0.25]}}"};
  const auto module = readContents(lstm.bytes());
  CHECK(opsOf(*module, "main") == Texts{"input", "variable", "UNIDIRECTIONAL_SEQUENCE_LSTM", "output"});
  CHECK(module->warnings().empty());
  CHECK(module->node(nodeNamed(*module, "y")).effect == Effect::kWrites);
  CHECK(valueInOp(lstm.bytes(), "UNIDIRECTIONAL_SEQUENCE_LSTM", "intermediate 0") == "s16<0.25>[0]");
}

TEST_CASE("a subgraph may call itself", "[tflite]") {
  const std::string model =
      OneOperator{.code = "builtin_code: CALL", .op = "builtin_options_type: CallOptions, builtin_options: {}"}.bytes();
  const auto module = readContents(model);
  CHECK(calleesOf(*module, nodeNamed(*module, "y")) == Texts{"calls=main"});
  CHECK(verdictOnModels(model, model) == Verdict::kIdentical);
}

TEST_CASE("every index of a TensorFlow Lite model is checked", "[tflite]") {
  const auto cause = [](std::string_view from, std::string_view to) {
    const std::string error = readingCause(liteModel(replaced(OneOperator().members(), from, to)));
    return error.starts_with("f: byte ") ? error.substr(error.find("to ") + 3, error.find(';') - error.find("to ") - 3)
                                         : error;
  };
  CHECK(cause("inputs: [0],", "inputs: [3],") == "tensor 3, in a list of 3");
  CHECK(cause("outputs: [2],", "outputs: [-2],") == "tensor -2, in a list of 3");
  CHECK(cause("[0, 1]", "[0, 7]") == "tensor 7, in a list of 3");
  CHECK(cause("[0, 1], outputs: [2]", "[0, 1], outputs: [4]") == "tensor 4, in a list of 3");
  CHECK(cause("[0, 1]", "[0, 1], intermediates: [5]") == "tensor 5, in a list of 3");
  CHECK(cause("[0, 1]", "[0, 1], opcode_index: 1") == "operator code 1, in a list of 1");
  CHECK(cause("[0, 1]", "[0, 1], builtin_options_type: IfOptions, builtin_options: {else_subgraph_index: 1}") ==
        "subgraph 1, in a list of 1");
  CHECK(cause("buffer: 1", "buffer: 2") == "buffer 2, in a list of 2");
  CHECK(cause("buffer: 1", "quantization: {details_type: BlockwiseQuantization, details: {scales: 9}}") ==
        "tensor 9, in a list of 3");
  CHECK(cause("subgraphs:", "metadata: [{buffer: 6}], subgraphs:") == "buffer 6, in a list of 2");
  CHECK(cause("subgraphs:", "signature_defs: [{subgraph_index: 2}], subgraphs:") == "subgraph 2, in a list of 1");
  CHECK(cause("subgraphs:", "signature_defs: [{inputs: [{tensor_index: 8}]}], subgraphs:") ==
        "tensor 8, in a list of 3");
}

TEST_CASE("TensorFlow Lite's filters count their products", "[tflite]") {
  const auto work = [](const char* op, const char* first, const char* kernel, const char* result, const char* options,
                       const char* inputs = "0, 1") {
    const auto module = readContents(liteModel(absl::StrFormat(R"(operator_codes: [{builtin_code: %s}], subgraphs: [{
        tensors: [{shape: [%s]}, {shape: [%s]}, {name: "y", shape: [%s]}], inputs: [0, 1],
        operators: [{inputs: [%s], outputs: [2], %s}]}])",
                                                               op, first, kernel, result, inputs, options)));
    return workText(*module, nodeNamed(*module, "y"));
  };
  // 2 × 4 positions × 9 × 3 channels
  CHECK(work("DEPTHWISE_CONV_2D", "1,5,5,3", "1,3,3,3", "1,2,2,3",
             "builtin_options_type: DepthwiseConv2DOptions, builtin_options: {padding: VALID, stride_w: 2, stride_h: "
             "2}") == "216 flops, 456 bytes");
  // 2 × 4 positions × 4 × 3 × 5
  CHECK(work("TRANSPOSE_CONV", "1,2,2,3", "5,2,2,3", "1,4,4,5",
             "builtin_options_type: TransposeConvOptions, builtin_options: {stride_w: 2, stride_h: 2}",
             "0, 1, 0") == "480 flops, 656 bytes");
  CHECK(work("FULLY_CONNECTED", "2,8", "3,8", "2,3", "") == "96 flops, 184 bytes");
  CHECK(work("BATCH_MATMUL", "2,8,4", "2,8,3", "2,4,3",
             "builtin_options_type: BatchMatMulOptions, builtin_options: {adj_x: true}") == "384 flops, 544 bytes");
}

TEST_CASE("a TensorFlow Lite reshape goes by its option, whatever shape its result records") {
  const auto model = [](const std::string& shape) {
    return liteModel(absl::StrFormat(R"(operator_codes: [{builtin_code: RESHAPE}], buffers: [{}], subgraphs: [{
        inputs: [0], outputs: [1], tensors: [{name: "x", shape: [6]}, {name: "y", shape: [2, 3]}], operators: [{
        inputs: [0], outputs: [1], builtin_options_type: ReshapeOptions, builtin_options: {new_shape: [%s]}}]}])",
                                     shape));
  };
  CHECK(diffOf(model("2, 3"), model("-1, 3"))->computes() == Computes::kSame);
  CHECK(diffOf(model("2, 3"), model("3, 2"))->computes() == Computes::kUnknown);
}

TEST_CASE("a TensorFlow Lite weight that two subgraphs share takes its bytes once") {
  const std::string subgraph = R"({inputs: [0], outputs: [2], operators: [{inputs: [0, 1], outputs: [2]}], tensors: [
      {name: "x", shape: [200]}, {name: "w", shape: [200], type: INT8, buffer: 1}, {name: "y", shape: [200]}]})";
  std::vector<int> data(200);
  std::iota(data.begin(), data.end(), 0);
  const std::string model =
      liteModel(absl::StrFormat("operator_codes: [{}], buffers: [{}, {data: [%s]}], subgraphs: [%s, %s]",
                                absl::StrJoin(data, ","), subgraph, subgraph));
  CHECK(constantBytesOf(*readContents(model)) == 200);
}

}  // namespace
}  // namespace opdiff::test
