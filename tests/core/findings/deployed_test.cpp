// The costs of models that leave their batch open, or most of their shapes out.
#include "core/write/cost_report.h"
#include "tests/core/findings/findings_support.h"
#include "tests/core/read/onnx/onnx_text.h"
#include "tests/core/read/tflite/model_writer.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

CostedProgram deployed(const std::string& graph) {
  return programOfText(onnxModel(graph + onnxOutput("y"), 18, kRuntimeOpset));
}

std::string flopsOfDeployed(const CostedProgram& program) {
  const std::optional<Figure> figure = program.costs->total(Metric::kFlops);
  return figure ? (figure->quality == Quality::kExact ? "" : "at least ") + std::to_string(figure->amount) : "none";
}

std::string zeroWeight(const std::string& name, const std::vector<int>& sizes) {
  std::string fields = "data_type: 1";
  int count = 1;
  for (const int size : sizes) {
    fields += " dims: " + std::to_string(size);
    count *= size;
  }
  while (count-- > 0) fields += " float_data: 0";
  return onnxWeight(name, fields);
}

std::string integerWeight(const std::string& name, int count, const std::string& values) {
  return onnxWeight(name, absl::StrFormat("data_type: 7 dims: %d int64_data: [%s]", count, values));
}

std::string denseLayer(const std::string& input, int features) {
  return onnxInput("x", input) + zeroWeight("w", {4, features}) + onnxNode("MatMul", "x w", "h") +
         onnxNode("Relu", "h", "y");
}

TEST_CASE("an open batch counts as one sample, and the reports say so", "[findings][deployed]") {
  const CostedProgram open = deployed(denseLayer("batch,4", 2));
  CHECK(headlineOf(open).ends_with(" does 18 FLOPs for one sample"));
  CHECK(costText(open, false)
            .ends_with("figures are for one sample: the batch size is open, and counts as 1\n"
                       "no memory or time: they depend on the runtime, and the model does not record them\n"));
  CHECK(costJson(open).find("\"assumed_batch\": 1") != std::string::npos);
  CHECK(compareCosts({open, deployed(denseLayer("1,4", 4))})
            .value()
            .headline()
            .ends_with("2.0 times the FLOPs: 18 → 36 for one sample"));

  const CostedProgram fixed = deployed(denseLayer("8,4", 2));
  CHECK(headlineOf(fixed).ends_with(" does 144 FLOPs"));
  CHECK(costJson(fixed).find("assumed_batch") == std::string::npos);
  CHECK_FALSE(compareCosts({fixed, open}).value().find(Metric::kFlops)->isComparable);
}

TEST_CASE("no other open size is guessed", "[findings][deployed]") {
  CHECK(flopsOfDeployed(deployed(denseLayer("seq_len,1,4", 2))) == "none");
  const CostedProgram program = deployed(denseLayer("batch,tokens,4", 2));
  CHECK(flopsOfDeployed(program) == "none");
  CHECK(costText(program, false)
            .find("the input x has open sizes, f32[batch,tokens,4]; for more shapes, export with fixed") !=
        std::string::npos);
}

TEST_CASE("shapes follow through wrappers, windows and products", "[findings][deployed]") {
  const std::string graph =
      onnxInput("x", "N,1,7,7") + zeroWeight("s", {}) + zeroWeight("k", {2, 1, 3, 3}) + zeroWeight("w", {5, 8}) +
      onnxNode("QuantizeLinear", "x s", "q") + onnxNode("DequantizeLinear", "q s", "d") +
      onnxNode("Conv", "d k", "c", onnxAttribute("strides", "ints: [2, 2]")) +
      onnxNode("MaxPool", "c", "p",
               onnxAttribute("kernel_shape", "ints: [2, 2]") + onnxAttribute("strides", "ints: [2, 2]") +
                   onnxAttribute("ceil_mode", "i: 1")) +
      onnxNode("Flatten", "p", "f") + onnxNode("Gemm", "f w", "y", onnxAttribute("transB", "i: 1"));
  // 49 for each wrapper, 2 × 18 × 9, 8 × 3 and 2 × 5 × 8.
  CHECK(flopsOfDeployed(deployed(graph)) == "526");
}

TEST_CASE("shapes follow through an image's enlargement", "[findings][deployed]") {
  const std::string graph =
      onnxInput("x", "N,4,3,3") + onnxWeight("scales", "data_type: 1 dims: 4 float_data: [1, 1, 2, 1.5]") +
      onnxNode("Resize", "x - scales", "r") + onnxNode("DepthToSpace", "r", "d", onnxAttribute("blocksize", "i: 2")) +
      onnxNode("GlobalMaxPool", "d", "y");
  // Of 12 × 8 elements.
  CHECK(flopsOfDeployed(deployed(graph)) == "95");
}

TEST_CASE("shapes follow from the integers that a model computes", "[findings][deployed]") {
  const auto sliced = [](const std::string& parts) {
    return flopsOfDeployed(deployed(
        onnxInput("x", "batch,5,12") + integerWeight("last", 1, "-1") + integerWeight("zero", 1, "0") +
        integerWeight("parts", 1, parts) + onnxNode("Shape", "x", "shape") + onnxNode("Gather", "shape last", "width") +
        onnxNode("Div", "width parts", "end") + onnxNode("Slice", "x zero end last", "part") +
        onnxNode("Concat", "last end", "target", onnxAttribute("axis", "i: 0")) +
        onnxNode("Reshape", "part target", "rows") + onnxNode("Transpose", "rows", "columns") +
        onnxNode("MatMul", "rows columns", "y")));
  };
  // A division, and 2 × 5 × 5 × 4.
  CHECK(sliced("3") == "201");
  CHECK(sliced("0") == "at least 1");
}

TEST_CASE("an open size of TensorFlow Lite need not be the batch", "[findings][deployed]") {
  const CostedProgram program = programOfText(liteModel(R"(
      operator_codes: [{builtin_code: RESHAPE}, {builtin_code: FULLY_CONNECTED}], subgraphs: [{
      tensors: [{shape: [1, 6, 4], shape_signature: [-1, 6, 4]}, {shape: [1, 4], shape_signature: [-1, 4]}, {shape: [3, 4]},
                {shape: [1, 3], shape_signature: [-1, 3]}],
      inputs: [0, 2], outputs: [3],
      operators: [{inputs: [0], outputs: [1]}, {opcode_index: 1, inputs: [1, 2], outputs: [3]}]}])"));
  CHECK(headlineOf(program).ends_with(" does 144 FLOPs for one sample"));
}

TEST_CASE("a product that was fused under a new name has not moved", "[findings][deployed]") {
  const std::string inputs = onnxInput("x", "1,4") + zeroWeight("w", {4, 2});
  const CostComparison comparison =
      compareCosts({deployed(inputs + onnxNode("MatMul", "x w", "h", R"(name: "/fc/MatMul")") +
                             onnxNode("Relu", "h", "y", R"(name: "/fc/Relu")")),
                    deployed(inputs + onnxNode("Gemm", "x w", "y", R"(name: "/fusion/Gemm")"))})
          .value();
  std::vector<std::int64_t> deltas;
  for (const Finding& finding : comparison.findings) {
    if (finding.metric == Metric::kFlops) deltas.push_back(finding.delta);
  }
  CHECK(deltas == std::vector<std::int64_t>{-2});
}

TEST_CASE("an op without a line is only near its neighbour's", "[findings][deployed]") {
  const std::string line =
      R"(metadata_props { key: "pkg.torch.onnx.stack_trace" value: "File \"model.py\", line 14, in forward\n" })";
  const std::string text = costText(deployed(onnxInput("x", "1,4") + zeroWeight("w", {4, 2}) +
                                             onnxNode("MatMul", "x w", "h") + onnxNode("Relu", "h", "y", line)),
                                    false);
  CHECK(text.find("89%  near model.py:14") != std::string::npos);
  CHECK(text.find("11%  model.py:14") != std::string::npos);
}

}  // namespace
}  // namespace opdiff::test
