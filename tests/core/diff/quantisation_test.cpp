#include "core/diff/quantisation.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "core/summary/summary.h"
#include "core/write/quantisation_report.h"
#include "tests/core/read/reading.h"
#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

// ONNX's numbers for its types.
constexpr int kOnnxFloat = 1;
constexpr int kOnnxInt8 = 3;

std::string floatResnet() { return contentsOf(sourcePath("resources/samples/resnet.before.onnx")); }
std::string integerResnet() { return contentsOf(sourcePath("resources/samples/resnet.int8.onnx")); }
std::string madeModel(const std::string& name) { return dataBytes("quantisation/" + name + ".onnx.xz"); }

std::string onnxOp(const std::string& op, const std::string& name, const Lines& inputs, const std::string& more = "") {
  return absl::StrFormat("node { op_type: '%s' name: '%s' input: ['%s'] output: '%s' %s }\n", op, name,
                         absl::StrJoin(inputs, "', '"), name, more);
}

std::string onnxSetting(const std::string& name, int value) {
  return absl::StrFormat("attribute { name: '%s' type: INT i: %d } ", name, value);
}

std::string onnxWeight(const std::string& name, int type, const std::string& dimensions, const std::string& values) {
  return absl::StrFormat("initializer { name: '%s' data_type: %d dims: [%s] %s: [%s] }\n", name, type, dimensions,
                         type == kOnnxFloat ? "float_data" : "int32_data", values);
}

// From "x" to "y".
std::string onnxGraph(const std::string& body) {
  return "ir_version: 10\nopset_import { version: 21 }\ngraph { name: 'g'\n" + body +
         "input { name: 'x' type { tensor_type { elem_type: 1 } } }\n"
         "output { name: 'y' type { tensor_type { elem_type: 1 } } } }\n";
}

// The sum of the squares of its weight is 100.
std::string floatProduct() {
  return onnxGraph(onnxWeight("w", kOnnxFloat, "4, 2", "1, 1, 3, 3, 2, 2, 6, 6") + onnxOp("MatMul", "y", {"x", "w"}));
}

std::string dequantisedProduct(const std::string& integers, const std::string& scaleShape, const std::string& scales,
                               const std::string& settings = "") {
  return onnxGraph(onnxWeight("q", kOnnxInt8, "4, 2", integers) + onnxWeight("s", kOnnxFloat, scaleShape, scales) +
                   onnxOp("DequantizeLinear", "w", {"q", "s"}, settings) + onnxOp("MatMul", "y", {"x", "w"}));
}

const QuantisationStory& storyOf(const DiffPtr& diff) {
  const QuantisationStory* story = quantisationOf(*diff);
  REQUIRE(story != nullptr);
  return *story;
}

Lines storyLines(const DiffPtr& diff) {
  Lines lines;
  for (const LabelledLine& line : quantisationLines(storyOf(diff), /*isVerbose=*/false)) lines.push_back(line.text);
  return lines;
}

// "layer relative largest"
Lines lossLines(const DiffPtr& diff) {
  Lines lines;
  for (const WeightLoss& loss : storyOf(diff).losses)
    lines.push_back(absl::StrFormat("%s %.4g %.4g", loss.layer.name, loss.relativeError, loss.largestError));
  for (const UnmeasuredWeight& weight : storyOf(diff).unmeasured)
    lines.push_back(weight.layer.name + ": " + weight.reason);
  return lines;
}

TEST_CASE("quantisation: a weight is dequantised by one scale, by axis and by block") {
  // 1, 1, 3, 3 become 0, 0, 4, 4.
  CHECK(lossLines(diffOf(floatProduct(), dequantisedProduct("0, 0, 2, 2, 1, 1, 3, 3", "", "2"))) == Lines{"y 0.2 1"});
  // Only the second column has that scale.
  CHECK(lossLines(diffOf(floatProduct(), dequantisedProduct("1, 0, 3, 2, 2, 1, 6, 3", "2", "1, 2"))) ==
        Lines{"y 0.1414 1"});
  const std::string blocks = onnxSetting("axis", 0) + onnxSetting("block_size", 2);
  CHECK(lossLines(diffOf(floatProduct(), dequantisedProduct("1, 2, 3, 6, 1, 0, 3, 2", "2, 2", "1, 0.5, 2, 3",
                                                            blocks))) == Lines{"y 0.2 2"});
}

TEST_CASE("quantisation: scales that apply after a transpose run along the other axis") {
  const auto moved = [](const std::string& op) {
    return onnxGraph(onnxWeight("q", kOnnxInt8, "2, 4", "1, 3, 2, 6, 0, 2, 1, 3") +
                     onnxWeight("s", kOnnxFloat, "2", "1, 2") + onnxOp(op, "t", {"q"}) +
                     onnxOp("DequantizeLinear", "w", {"t", "s"}) + onnxOp("MatMul", "y", {"x", "w"}));
  };
  CHECK(lossLines(diffOf(floatProduct(), moved("Transpose"))) == Lines{"y 0.1414 1"});
  CHECK(lossLines(diffOf(floatProduct(), moved("Flatten"))) == Lines{"y: it is reshaped before it is scaled"});
}

TEST_CASE("quantisation: floats that the model rounds itself lose what the rounding and the range take") {
  const std::string rounded =
      onnxGraph(onnxWeight("f", kOnnxFloat, "4, 2", "1, 1, 3, 3, 2, 2, 6, 6") + onnxWeight("s", kOnnxFloat, "", "1") +
                onnxWeight("z", kOnnxInt8, "", "124") + onnxOp("QuantizeLinear", "q", {"f", "s", "z"}) +
                onnxOp("DequantizeLinear", "w", {"q", "s", "z"}) + onnxOp("MatMul", "y", {"x", "w"}));
  // Each 6 stops at 127 − 124.
  CHECK(lossLines(diffOf(floatProduct(), rounded)) == Lines{"y 0.4243 3"});
}

TEST_CASE("quantisation: a weight that cannot be measured says why") {
  const std::string integers = "1, 1, 3, 3, 2, 2, 6, 6";
  CHECK(lossLines(diffOf(floatProduct(), dequantisedProduct(integers, "3", "1, 1, 1"))) ==
        Lines{"y: its scales do not fit its shape"});
  CHECK(lossLines(diffOf(floatProduct(), dequantisedProduct(integers, "2", "1, 1", onnxSetting("axis", 7)))) ==
        Lines{"y: its scales do not fit its shape"});
  const std::string normalised =
      onnxGraph(onnxWeight("w", kOnnxFloat, "4, 2", integers) + onnxWeight("n", kOnnxFloat, "2", "2, 3") +
                onnxOp("MatMul", "m", {"x", "w"}) + onnxOp("BatchNormalization", "y", {"m", "n", "n", "n", "n"}));
  CHECK(lossLines(diffOf(normalised, dequantisedProduct(integers, "", "2"))) ==
        Lines{"m: BatchNormalization was folded into it"});
}

TEST_CASE("quantisation: other integers under the same scale are a changed weight, and no story") {
  const DiffPtr diff = diffOf(dequantisedProduct("1, 1, 3, 3, 2, 2, 6, 6", "", "1"),
                              dequantisedProduct("1, 1, 3, 3, 2, 2, 6, 7", "", "1"));
  CHECK(quantisationOf(*diff) == nullptr);
  CHECK(flagged(*diff) == Lines{"changed q attr"});
  CHECK_FALSE(diff->rewrites().front().isQuantisation);
}

TEST_CASE("quantisation: an edit that comes with it is still told") {
  const std::string weights = onnxWeight("q", kOnnxInt8, "4, 2", "1, 1, 3, 3, 2, 2, 6, 6") +
                              onnxWeight("s", kOnnxFloat, "", "1") + onnxOp("DequantizeLinear", "w", {"q", "s"}) +
                              onnxOp("MatMul", "m", {"x", "w"});
  const std::string before =
      onnxGraph(onnxWeight("w", kOnnxFloat, "4, 2", "1, 1, 3, 3, 2, 2, 6, 6") + onnxOp("MatMul", "m", {"x", "w"}) +
                onnxOp("Relu", "r", {"m"}) + onnxOp("Tanh", "y", {"r"}));
  // No range can stand in for the Relu, since the product's result stays in floats.
  CHECK(rewriteLines(*diffOf(before, onnxGraph(weights + onnxOp("Tanh", "y", {"m"})))) ==
        Lines{"1 × MatMul: float32 → weight-only int8", "1 × Relu removed"});
}

TEST_CASE("quantisation: TensorFlow's fake quantisation is matched through") {
  const std::string input = tfNode("x", "Placeholder");
  const DiffPtr diff = diffOf(
      input + tfNode("a", "Tanh", {"x"}) + tfNode("b", "Exp", {"a"}),
      input + tfNode("c", "Tanh", {"x"}) + tfNode("a", "FakeQuantWithMinMaxArgs", {"c"}) + tfNode("b", "Exp", {"a"}));
  CHECK(partnerOf(*diff, "a") == "c");
  CHECK(rewriteLines(*diff) == Lines{"1 × activation quantised"});
}

// The errors and sizes below are numpy's, of the weights as ONNX Runtime dequantises them.
TEST_CASE("quantisation: a QDQ model tells its layers, its size and its worst weights, with names or without") {
  DiffOptions options;
  options.match = GENERATE(MatchMode::kAuto, MatchMode::kStructure);
  const DiffPtr diff = diffOf(floatResnet(), integerResnet(), options);
  CHECK(storyLines(diff) == Lines{"9 of 11 layers went from float32 to int8; weights 11.3 → 3.8 KiB (−67%)",
                                  "2 stayed in float32: /conv1/Conv, /fc/Gemm", "lost the most, by relative RMS error:",
                                  "   1.40%  /layer2/layer2.0/conv2/Conv (37.1 dB, off by up to 0.00086)",
                                  "   1.08%  /layer2/layer2.0/conv1/Conv (39.3 dB, off by up to 0.0011)",
                                  "   1.06%  /layer2/layer2.1/conv1/Conv (39.5 dB, off by up to 0.00099)"});
  CHECK(storyOf(diff).bytes == Sided<std::int64_t>{11528, 3848});
  CHECK(partnerOf(*diff, "onnx::Conv_104") == "onnx::Conv_104_quantized");
  CHECK(rewriteLines(*diff) == Lines{"5 × Conv: float32 → int8", "4 × Conv: float32 → int8, and Relu left to its range",
                                     "4 × activation quantised, and Relu left to its range",
                                     "2 × activation quantised"});
}

TEST_CASE("quantisation: an op on integers is what became of the one on floats, in either direction") {
  const DiffPtr diff = diffOf(floatResnet(), madeModel("resnet.operators"));
  CHECK(partnerOf(*diff, "/layer1/layer1.1/conv2/Conv") == "/layer1/layer1.1/conv2/Conv_quant");
  CHECK(partnerOf(*diff, "/layer1/layer1.1/Add") == "/layer1/layer1.1/Add_quant");
  CHECK(partnerOf(*diff, "/relu/Relu").empty());
  CHECK(lossLines(diff).front() == "/layer2/layer2.0/conv2/Conv 0.01397 0.0008584");
  const DiffPtr back = diffOf(madeModel("resnet.operators"), floatResnet());
  CHECK(storyLines(back).front() == "all 11 layers went from int8 to float32; weights 3.2 → 11.3 KiB (+256%)");
  CHECK(lossLines(back) == lossLines(diff));
}

TEST_CASE("quantisation: other scales are one rewrite") {
  const DiffPtr diff = diffOf(integerResnet(), madeModel("resnet.channels"));
  CHECK(storyOf(diff).layersText() == "9 of 11 layers stayed in int8, with other scales");
  CHECK(storyOf(diff).lossTitle() == "moved the most");
  CHECK(rewriteLines(*diff) == Lines{"9 × Conv scale changed"});
}

TEST_CASE("quantisation: dynamic products, packed blocks and half floats") {
  const std::string original = madeModel("mlp.float");
  // The Gemm became a product with its square weight turned, and an Add.
  CHECK(lossLines(diffOf(original, madeModel("mlp.dynamic"))) ==
        Lines{"embed 0.005722 0.01053", "up 0.005426 0.01253", "mix 0.003788 0.01041", "down 0.003622 0.007808"});
  const DiffPtr packed = diffOf(original, madeModel("mlp.int4"));
  CHECK(storyOf(packed).layersText() == "2 of 4 layers went from float32 to weight-only int4");
  CHECK(lossLines(packed) == Lines{"up 0.06667 0.1638", "down 0.06221 0.1011"});
  const DiffPtr half = diffOf(original, madeModel("mlp.half"));
  CHECK(storyLines(half).front() == "all 4 layers went from float32 to float16; weights 4.2 → 2.1 KiB (−50%)");
  CHECK(lossLines(half).front() == "down 0.0002496 0.0009251");
}

TEST_CASE("quantisation: types that carry their scales need no wrappers") {
  const DiffPtr diff = diffOf(dataBytes("tflite/conv.float.tflite"), dataBytes("tflite/conv.int8.tflite"));
  CHECK(lossLines(diff) == Lines{"features/Relu6 0.005059 0.008795", "head/matmul 0.004357 0.008658"});
}

TEST_CASE("quantisation: the summary leads with it, and its rows lead to the layers and the weights") {
  const ViewedModules viewed = modulesOf(floatResnet(), integerResnet());
  const ModelSummary summary = summarize(viewed);
  CHECK(summary.headline.ends_with(": 9 of 11 layers went from float32 to int8; weights 11.3 → 3.8 KiB"));
  CHECK(summary.tiles.front().value == "9 of 11");
  const std::vector<SummaryRow>& rows = summary.sections.front().rows;
  CHECK(viewed.node(rows.at(1).link.node).name == "/fc/Gemm");
  CHECK(rows.at(2).amount == "1.40%");
  CHECK(viewed.node(rows.at(2).link.node).name == "onnx::Conv_119_quantized");
  const Sided<Sketch>& sketches = summary.cards.at(0).sketches;
  CHECK(sketches[kBefore].boxes.at(0).note == "f32[4,4,3,3]");
  CHECK(sketches[kAfter].boxes.at(0).note == "s8[4,4,3,3]");
  CHECK(sketches[kBefore].boxes.at(1).op == "Conv");
}

TEST_CASE("quantisation: a weight is one chip with its wrapper, and its scale is not drawn") {
  const View view = viewOf(modulesOf(dequantisedProduct("1, 1, 3, 3, 2, 2, 6, 6", "", "1")));
  CHECK(boxNames(view, BoxKind::kChip) == Lines{"w"});
  CHECK(heldNodes(view, kBefore) == 2);
}

}  // namespace
}  // namespace opdiff::test
