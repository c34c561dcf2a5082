// How the shapes of ONNX's results follow from those of the inputs.
#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/text_map.h"
#include "core/graph/layers.h"
#include "core/graph/tensor.h"
#include "core/read/work/shape_rules.h"

namespace opdiff::work {
namespace {

bool isQuantisedOp(const ShapeStep& op) { return op.node().op.view().find("QLinear") != std::string_view::npos; }

// The element of a product of integers, or of one that rescales them.
void setProductElement(ShapeStep& op) {
  const std::string_view name = op.node().op.view();
  if (name.ends_with("Integer")) op.element = "s32";
  if (name.ends_with("ToFloat") || (name.ends_with("QGemm") && !op.has(7))) op.element = "f32";
}

// Slides a window along the spatial axes of `shape`, which start at `first`.
void slideWindow(ShapeStep& op, Integers& shape, std::size_t first, std::span<const std::int64_t> window) {
  const bool isSame = op.text("auto_pad").starts_with("\"SAME");
  const bool isTransposed = op.node().op == "ConvTranspose";
  if (shape.size() != window.size() + 2 || !op.text("output_shape").empty()) op.unknown();
  for (std::size_t i = 0; !op.work.isUnknown && i < window.size(); ++i) {
    std::int64_t& size = shape[first + i];
    const std::int64_t stride = op.number("strides", 1, i);
    if (stride <= 0 || window[i] <= 0 || window[i] > kLargestSize) op.unknown();
    if (size == kOpenSize || op.work.isUnknown) continue;
    const std::int64_t before = op.number("pads", 0, i);
    const std::int64_t padding = before + op.number("pads", 0, i + window.size());
    const std::int64_t reach = (window[i] - 1) * op.number("dilations", 1, i) + 1;
    if (isTransposed) {
      size = isSame ? size * stride : (size - 1) * stride + op.number("output_padding", 0, i) + reach - padding;
    } else if (isSame) {
      size = (size + stride - 1) / stride;
    } else {
      const std::int64_t steps = (size + padding - reach) / stride;
      // Rounding up adds a last window, unless that would start in the padding.
      const bool addsOne = op.number("ceil_mode", 0) != 0 && (size + padding - reach) % stride > 0 &&
                           (steps + 1) * stride < size + before;
      size = steps + (addsOne ? 2 : 1);
    }
  }
}

bool hasChannelsLast(ShapeStep& op) {
  return op.text("channels_last") == "1" || op.node().op.view().starts_with("com.microsoft.Nhwc");
}

void shapeOnnxConv(ShapeStep& op) {
  Integers shape = op.shape(0);
  const Integers weight = op.shape(isQuantisedOp(op) ? 3 : 1);
  if (weight.size() < 2 || shape.size() < 2) return;
  slideWindow(op, shape, hasChannelsLast(op) ? 1 : 2, std::span(weight).subspan(2));
  shape[hasChannelsLast(op) ? shape.size() - 1 : 1] =
      op.node().op == "ConvTranspose" ? sizeProduct(Integers{weight[1], op.number("group", 1)}) : weight[0];
  op.shapes = {shape};
  setProductElement(op);
}

void shapeOnnxPool(ShapeStep& op) {
  Integers shape = op.shape(0);
  slideWindow(op, shape, hasChannelsLast(op) ? 1 : 2, op.integers("kernel_shape"));
  op.shapes = {shape};
}

void shapeGlobalPool(ShapeStep& op) {
  Integers axes(std::max<std::size_t>(op.shape(0).size(), 2) - 2);
  std::iota(axes.begin(), axes.end(), hasChannelsLast(op) ? 1 : 2);
  shapeReduced(op, axes, true);
}

void shapeOnnxProduct(ShapeStep& op) {
  if (op.number("transBatchA", 0) != 0 || op.number("transBatchB", 0) != 0) return;
  const bool hasScales = isQuantisedOp(op) || op.node().op.view().ends_with("QGemm");
  shapeProduct(op, hasScales ? 3 : 1, op.number("transA", 0) != 0, op.number("transB", 0) != 0);
  setProductElement(op);
}

void shapePackedProduct(ShapeStep& op) {
  op.shapes = {op.shape(0)};
  if (!op.shapes[0].empty()) op.shapes[0].back() = op.number("N", kOpenSize);
}

Integers everyAxis(ShapeStep& op) {
  Integers axes(op.shape(0).size());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

void shapeOnnxReduction(ShapeStep& op) {
  const Integers axes = op.list("axes", 1);
  const bool takesAll = axes.empty() && op.number("noop_with_empty_axes", 0) == 0;
  shapeReduced(op, takesAll ? everyAxis(op) : axes, op.number("keepdims", 1) != 0);
}

void shapeArgMax(ShapeStep& op) {
  shapeReduced(op, {op.number("axis", 0)}, op.number("keepdims", 1) != 0);
  op.element = "s64";
}

void shapeOnnxReshape(ShapeStep& op) {
  const Integers input = op.shape(0);
  Integers target = op.findValues(1) != nullptr ? op.values(1) : op.declaredShape().value_or(Integers());
  if (op.findValues(1) == nullptr && target.empty()) return;
  for (std::int64_t i = 0; i < std::ssize(target); ++i) {
    if (target[i] == 0 && op.number("allowzero", 0) == 0) target[i] = op.at(input, i);
  }
  shapeHolding(op, target, sizeProduct(input));
}

void shapeFlatten(ShapeStep& op) {
  const Integers input = op.shape(0);
  const std::int64_t given = op.number("axis", 1);
  const std::size_t axis = given == std::ssize(input) ? input.size() : op.axis(given, input.size());
  op.shapes = {Integers{sizeProduct(std::span(input).first(axis)), sizeProduct(std::span(input).subspan(axis))}};
}

void shapeSqueeze(ShapeStep& op) {
  shapeAsInput(op);
  Integers& shape = op.shapes[0];
  if (const Integers axes = op.list("axes", 1); !axes.empty()) return shapeReduced(op, axes, false);
  if (sizeProduct(shape) == kOpenSize) op.unknown();
  shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
}

void shapeUnsqueeze(ShapeStep& op) {
  shapeAsInput(op);
  Integers& shape = op.shapes[0];
  Integers axes = op.list("axes", 1);
  for (std::int64_t& axis : axes) axis = static_cast<std::int64_t>(op.axis(axis, shape.size() + axes.size()));
  std::ranges::sort(axes);
  for (const std::int64_t axis : axes) shape.insert(shape.begin() + std::min(axis, std::ssize(shape)), 1);
}

void shapeOnnxTranspose(ShapeStep& op) { shapePermuted(op, op.integers("perm")); }

void shapeOnnxSlice(ShapeStep& op) {
  Integers shape = op.shape(0);
  const Integers starts = op.list("starts", 1);
  const Integers ends = op.list("ends", 2);
  const Integers axes = op.list("axes", 3);
  const Integers steps = op.list("steps", 4);
  for (std::int64_t i = 0; i < std::ssize(starts); ++i) {
    const std::size_t axis = op.axis(axes.empty() ? i : op.at(axes, i), shape.size());
    if (op.work.isUnknown) return;
    std::int64_t start = starts[i];
    const std::int64_t step = steps.empty() ? 1 : op.at(steps, i);
    shape[axis] = sliceLength(op, shape[axis], start, op.at(ends, i), step);
    if (shape.size() == 1) takeValues(op, start, shape[0], step);
  }
  op.shapes = {shape};
}

void shapeOnnxSplit(ShapeStep& op) {
  Integers shape = op.shape(0);
  const std::size_t axis = op.axis(op.number("axis", 0), shape.size());
  Integers sizes = op.list("split", 1);
  const std::int64_t count = op.number("num_outputs", std::ssize(op.results()));
  if (op.work.isUnknown) return;
  if (sizes.empty() && count > 0 && std::cmp_less_equal(count, kMostFollowed) && shape[axis] != kOpenSize) {
    sizes.assign(count, (shape[axis] + count - 1) / count);
    sizes.back() = shape[axis] - (count - 1) * sizes.front();
  }
  for (const std::int64_t size : sizes) {
    shape[axis] = size;
    op.shapes.push_back(shape);
  }
}

void shapeExpand(ShapeStep& op) { op.shapes = {broadcastTogether(op.shape(0), op.values(1))}; }

void shapeOnnxPad(ShapeStep& op) {
  Integers shape = op.shape(0);
  const Integers pads = op.list("pads", 1);
  const Integers axes = op.has(3) ? op.values(3) : everyAxis(op);
  for (std::int64_t i = 0; !shape.empty() && i < std::ssize(axes); ++i) {
    std::int64_t& size = shape[op.axis(axes[i], shape.size())];
    size = paddedSize(size, op.at(pads, i), op.at(pads, i + std::ssize(axes)));
  }
  op.shapes = {shape};
}

// By its sizes, or else by constant scales, which are then its last input.
void shapeResize(ShapeStep& op) {
  if (!op.text("axes").empty() || op.text("keep_aspect_ratio_policy").starts_with("\"not") ||
      op.text("coordinate_transformation_mode") == "\"tf_crop_and_resize\"" || op.operandCount() < 2)
    return;
  if (op.has(3)) {
    op.shapes = {op.values(3)};
    return;
  }
  Integers shape = op.shape(0);
  const auto scales = elementsOfConstant(op.module(), op.module().dataInputs(op.id()).back().producer);
  std::string bytes;
  if (scales == nullptr || scales->element == nullptr || scales->count != std::ssize(shape) ||
      !scales->open()(shape.size(), bytes).ok())
    return;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const double scale = elementValue(
        *scales->element, std::string_view(bytes).substr(i * scales->elementSize(), scales->elementSize()))[0];
    const bool isKnown = shape[i] != kOpenSize && scale > 0 && scale <= kLargestSize;
    shape[i] =
        isKnown ? static_cast<std::int64_t>(static_cast<float>(shape[i]) * static_cast<float>(scale)) : kOpenSize;
  }
  op.shapes = {shape};
}

void shapeDepthToSpace(ShapeStep& op) {
  const Integers input = op.shape(0);
  const std::int64_t block = op.number("blocksize", 0);
  if (input.size() == 4 && block > 0 && sizeProduct(input) != kOpenSize)
    op.shapes = {Integers{input[0], input[1] / (block * block), input[2] * block, input[3] * block}};
}

void shapeConstantOfShape(ShapeStep& op) {
  const Integers shape = op.values(0);
  const std::string_view value = op.text("value");
  op.shapes = {shape};
  op.element = value.empty() ? "f32" : value.substr(0, value.find('['));
  if (op.element != "s64" || shape.size() != 1 || shape[0] < 0 || std::cmp_greater(shape[0], kMostFollowed)) return;
  if (const Integers numbers = op.parsed(value); !numbers.empty()) op.resultValues = Integers(shape[0], numbers.back());
}

void shapeRange(ShapeStep& op) {
  std::int64_t start = op.at(op.values(0), 0);
  const std::int64_t end = op.at(op.values(1), 0);
  if (start >= 0 && end >= 0) op.shapes = {Integers{sliceLength(op, kLargestSize, start, end, op.at(op.values(2), 0))}};
}

void shapeWhere(ShapeStep& op) {
  shapeByElement(op);
  op.element = op.elementOf(1);
  const std::array lists{op.findValues(0), op.findValues(1), op.findValues(2)};
  if (std::ranges::any_of(lists, [](const Integers* each) { return each == nullptr || each->empty(); }) ||
      op.shapes[0].size() != 1 || std::cmp_greater(op.shapes[0][0], kMostFollowed))
    return;
  Integers& values = op.resultValues.emplace();
  for (std::int64_t i = 0; i < op.shapes[0][0]; ++i) {
    const auto item = [i](const Integers* each) { return (*each)[i % std::ssize(*each)]; };
    values.push_back(item(lists[item(lists[0]) != 0 ? 1 : 2]));
  }
}

void shapeComparison(ShapeStep& op) {
  shapeByElement(op);
  op.element = "pred";
}

void shapeCast(ShapeStep& op) {
  shapeAsInput(op);
  op.element = op.has(1) ? op.elementOf(1) : op.text("to");
  if (op.element == "pred") op.resultValues.reset();
}

void shapeQuantise(ShapeStep& op) {
  shapeKept(op);
  op.element = op.has(2) ? op.elementOf(2) : "u8";
}

void shapeDequantise(ShapeStep& op) {
  shapeKept(op);
  op.element = op.elementOf(1);
}

// It also gives a scale and a zero point.
void shapeDynamicQuantise(ShapeStep& op) {
  op.shapes = {op.shape(0), Integers(), Integers()};
  op.element = "u8";
}

// An op of ONNX Runtime goes without its domain.
constexpr auto kOnnxShapes = std::to_array<NameRow<ShapeRule>>({
    {"Add", shapeArithmetic<'+'>},
    {"Sub", shapeArithmetic<'-'>},
    {"Mul", shapeArithmetic<'*'>},
    {"Div", shapeArithmetic<'/'>},
    {"Equal", shapeArithmetic<'='>},
    {"Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual", shapeComparison},
    {"Where", shapeWhere},
    {"Cast CastLike", shapeCast},
    {"QuantizeLinear", shapeQuantise},
    {"DequantizeLinear", shapeDequantise},
    {"DynamicQuantizeLinear", shapeDynamicQuantise},
    {"Identity MemcpyFromHost MemcpyToHost", shapeAsInput},
    {"BatchNormalization CumSum Dropout GroupNormalization InstanceNormalization LRN LayerNormalization LogSoftmax "
     "LpNormalization RMSNormalization RotaryEmbedding ScatterElements ScatterND Softmax Trilu QLinearSoftmax "
     "ReorderInput SimplifiedLayerNormalization SkipLayerNormalization SkipSimplifiedLayerNormalization",
     shapeKept},
    {"Conv ConvInteger ConvTranspose QLinearConv FusedConv NhwcConv NhwcFusedConv", shapeOnnxConv},
    {"AveragePool LpPool MaxPool NhwcMaxPool QLinearAveragePool", shapeOnnxPool},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool QLinearGlobalAveragePool", shapeGlobalPool},
    {"Gemm MatMul MatMulInteger QLinearMatMul DynamicQuantizeMatMul FusedGemm FusedMatMul MatMulIntegerToFloat QGemm",
     shapeOnnxProduct},
    {"MatMulBnb4 MatMulNBits", shapePackedProduct},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare",
     shapeOnnxReduction},
    {"ArgMax ArgMin", shapeArgMax},
    {"Reshape", shapeOnnxReshape},
    {"Flatten", shapeFlatten},
    {"Squeeze", shapeSqueeze},
    {"Unsqueeze", shapeUnsqueeze},
    {"Transpose", shapeOnnxTranspose},
    {"Concat", shapeConcatenated},
    {"Gather", shapeGathered},
    {"Slice", shapeOnnxSlice},
    {"Split", shapeOnnxSplit},
    {"Expand", shapeExpand},
    {"Tile", shapeTiled},
    {"Pad", shapeOnnxPad},
    {"Resize Upsample", shapeResize},
    {"DepthToSpace", shapeDepthToSpace},
    {"Shape", shapeOfShape},
    {"ConstantOfShape", shapeConstantOfShape},
    {"Range", shapeRange},
});

}  // namespace

ShapeRule onnxShapeRule(const Module& module, NodeId node) {
  std::string_view op = module.node(node).op.view();
  if (op.starts_with("com.microsoft.")) op.remove_prefix(op.rfind('.') + 1);
  if (const ShapeRule* listed = findByName<kOnnxShapes>(op)) return *listed;
  return habitsOf(module, node).isElementwise ? shapeByElement : nullptr;
}

}  // namespace opdiff::work
