#include "core/read/work/onnx_products.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/text_map.h"
#include "core/read/onnx/inputs.h"
#include "core/read/work/convolution.h"

namespace opdiff::work {
namespace {

// Positions among an op's inputs.
struct ProductInputs {
  std::size_t weight = 1;
  // For each that it is given, one more addition for each element of its result. 0 stands for none.
  std::array<std::size_t, 2> addends{};
};

constexpr auto kProductInputs = std::to_array<NameRow<ProductInputs>>({
    {"Conv ConvTranspose Gemm com.microsoft.FusedGemm com.microsoft.NhwcConv com.microsoft.GemmFloat8", {1, {2}}},
    {"com.microsoft.FusedConv com.microsoft.NhwcFusedConv com.microsoft.nchwc.Conv", {1, {2, 3}}},
    {"QLinearConv com.microsoft.QLinearConv", {3, {8}}},
    {"com.microsoft.QGemm com.microsoft.MatMulIntegerToFloat", {.addends = {6}}},
    {"com.microsoft.DynamicQuantizeMatMul", {.addends = {4}}},
    {"com.microsoft.MatMulNBits", {.addends = {5}}},
});

ProductInputs productInputsOf(const Tally& op) {
  const ProductInputs* listed = findByName<kProductInputs>(op.node().op.view());
  return listed != nullptr ? *listed : ProductInputs();
}

const Type* onnxInput(const Tally& op, std::size_t position) {
  const Edge* edge = onnx::inputAt(op.module(), op.id(), position);
  return edge == nullptr ? nullptr : op.typeOf(edge->source());
}

// Its bias, its residual and its activation.
void addEpilogue(Tally& op) {
  const std::int64_t count = op.elements(op.result());
  for (const std::size_t position : productInputsOf(op).addends) {
    if (position > 0 && onnx::inputAt(op.module(), op.id(), position) != nullptr)
      op.work.flops = sum({op.work.flops, count});
  }
  const std::string_view activation = op.text("activation");
  if (activation.empty()) return;
  std::int64_t& total =
      activation == "\"Tanh\"" || activation == "\"Sigmoid\"" ? op.work.transcendentals : op.work.flops;
  total = sum({total, count});
}

// A weight is [features, features of a group, spatial axes...]. The window slides over `wide`, and gives `narrow`.
void countOnnxFilter(Tally& op, const Type* wideType, const Type* narrowType) {
  op.accessAll();
  const Integers wide = op.sizes(wideType);
  const Integers narrow = op.sizes(narrowType);
  const Integers weight = op.sizes(onnxInput(op, productInputsOf(op).weight));
  const Integers strides = op.integers("strides");
  const Integers dilations = op.integers("dilations");
  const Integers pads = op.integers("pads");
  // SAME_LOWER is the mirror image of SAME_UPPER, and has as many products.
  const bool isSame = op.text("auto_pad").starts_with("\"SAME") || !op.text("output_shape").empty();
  const bool endsInChannels = op.text("channels_last") == "1" || op.node().op.view().starts_with("com.microsoft.Nhwc");
  std::vector<SpatialAxis> axes;
  for (std::int64_t i = 0; i + 2 < std::ssize(weight); ++i) {
    const std::int64_t place = i + (endsInChannels ? 1 : 2);
    SpatialAxis axis{.input = op.at(wide, place),
                     .kernel = weight[i + 2],
                     .output = op.at(narrow, place),
                     .stride = itemOr(op, strides, i, 1),
                     .kernelDilation = itemOr(op, dilations, i, 1)};
    axis.padding = isSame ? samePadding(axis) : itemOr(op, pads, i, 0);
    axes.push_back(axis);
  }
  op.work.flops = convolutionFlops(op, product({op.at(narrow, 0), op.at(weight, 0), op.at(weight, 1)}), axes);
  addEpilogue(op);
}

// `keys` is how many each query meets. Two products, and a softmax between them.
void addAttention(Tally& op, std::int64_t queryElements, std::int64_t keys) {
  const Integers output = op.sizes(op.result());
  const Integers declared = op.integers(op.text("num_heads").empty() ? "q_num_heads" : "num_heads");
  const std::int64_t heads = output.size() == 4 ? 1 : std::max<std::int64_t>(op.at(declared, 0), 0);
  const std::int64_t scores =
      product({product(std::span(output).first(output.empty() ? 0 : output.size() - 1)), heads, keys});
  op.work.flops = sum({op.work.flops, product({2, keys, sum({queryElements, product(output)})}), product({4, scores})});
  op.work.transcendentals = scores;
}

// The length is the last axis but one, whether the heads are split or not.
std::int64_t sequenceLength(Tally& op, const Type* type) {
  const Integers sizes = op.sizes(type);
  return op.at(sizes, std::ssize(sizes) - 2);
}

// A second result holds all the keys, those of earlier steps included.
std::int64_t keyCount(Tally& op, const Type* keys) {
  return sequenceLength(op, op.results().size() > 1 ? op.results()[1] : keys);
}

}  // namespace

void countOnnxConv(Tally& op) { countOnnxFilter(op, op.operand(0), op.result()); }

void countOnnxTransposedConv(Tally& op) { countOnnxFilter(op, op.result(), op.operand(0)); }

void countOnnxMatMul(Tally& op) {
  op.accessAll();
  const Integers left = op.sizes(op.operand(0));
  const bool isTransposed = op.text("transA") == "1";
  const std::int64_t axis =
      isTransposed && op.text("transBatchA") == "1" ? 0 : std::ssize(left) - (isTransposed ? 2 : 1);
  op.work.flops = product({2, op.elements(op.result()), op.at(left, axis)});
  addEpilogue(op);
}

void countOnnxRecurrence(Tally& op) {
  op.accessAll();
  const Integers input = op.sizes(op.operand(0));
  op.work.flops =
      product({2, op.at(input, 0), op.at(input, 1), sum({op.elements(op.operand(1)), op.elements(op.operand(2))})});
  op.unknown();
}

void countOnnxAttention(Tally& op) {
  op.accessAll();
  // Without keys, they are packed with the queries, which are then as large as the result.
  const bool isPacked = onnx::inputAt(op.module(), op.id(), 1) == nullptr;
  addAttention(op, op.elements(isPacked ? op.result() : op.operand(0)),
               keyCount(op, isPacked ? op.result() : op.operand(1)));
}

void countOnnxSelfAttention(Tally& op) {
  op.accessAll();
  const Integers input = op.sizes(op.operand(0));
  op.work.flops = product({2, op.at(input, 0), op.at(input, 1), op.elements(op.operand(1))});
  addAttention(op, op.elements(op.result()), keyCount(op, op.result()));
}

}  // namespace opdiff::work
