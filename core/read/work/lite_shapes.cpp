// How the sizes that a TensorFlow Lite model leaves open follow from those of an op's inputs. The file gives the rest.
#include <array>

#include "core/base/text_map.h"
#include "core/read/work/shape_rules.h"

namespace opdiff::work {
namespace {

void shapeKeepingBatch(ShapeStep& op) {
  Integers shape = op.declaredShape().value_or(Integers());
  if (shape.empty()) return;
  shape[0] = op.at(op.shape(0), 0);
  op.shapes = {shape};
}

// The weights are [out, in].
void shapeFullyConnected(ShapeStep& op) {
  const Integers weights = op.shape(1);
  Integers shape = op.shape(0);
  if (weights.size() != 2 || shape.empty() || weights[1] <= 0) return;
  const std::int64_t elements = sizeProduct(shape);
  if (op.text("keep_num_dims") != "true") shape = {elements == kOpenSize ? kOpenSize : elements / weights[1], 0};
  shape.back() = weights[0];
  op.shapes = {shape};
}

void shapeLiteProduct(ShapeStep& op) { shapeProduct(op, 1, op.text("adj_x") == "true", op.text("adj_y") == "true"); }

void shapeLiteReshape(ShapeStep& op) {
  const bool isTold = op.node().op == "RESHAPE" && op.findValues(1) != nullptr;
  if (const std::optional<Integers> target = isTold ? op.values(1) : op.declaredShape())
    shapeHolding(op, *target, sizeProduct(op.shape(0)));
}

void shapeExpandDims(ShapeStep& op) {
  shapeAsInput(op);
  Integers& shape = op.shapes[0];
  shape.insert(shape.begin() + op.axis(op.at(op.values(1), 0), shape.size() + 1), 1);
}

void shapeLiteReduction(ShapeStep& op) {
  shapeReduced(op, op.values(1), op.text("keep_dims") == "true");
  const Integers* factors = op.node().op == "REDUCE_PROD" ? op.findValues(0) : nullptr;
  if (factors != nullptr && op.shape(0).size() == 1 && sizeProduct(*factors) != kOpenSize)
    op.resultValues = Integers{sizeProduct(*factors)};
}

void shapeLiteTranspose(ShapeStep& op) { shapePermuted(op, op.values(1)); }

void shapePack(ShapeStep& op) {
  Integers shape = op.shape(0);
  const auto count = static_cast<std::int64_t>(op.operandCount());
  shape.insert(shape.begin() + op.axis(op.number("axis", 0), shape.size() + 1), count);
  Integers values;
  for (std::size_t position = 0; position < op.operandCount(); ++position) {
    if (const Integers* part = op.findValues(position)) values.insert(values.end(), part->begin(), part->end());
  }
  if (shape == Integers{std::ssize(values)}) op.resultValues = values;
  op.shapes = {shape};
}

void shapeUnpack(ShapeStep& op) {
  shapeReduced(op, {op.number("axis", 0)}, false);
  op.shapes.resize(op.results().size(), Integers(op.shapes[0]));
}

// Its inputs are the axis and the value.
void shapeLiteSplit(ShapeStep& op) {
  Integers shape = op.shape(1);
  const std::size_t axis = op.axis(op.at(op.values(0), 0), shape.size());
  if (op.work.isUnknown || op.results().empty()) return;
  if (shape[axis] != kOpenSize) shape[axis] /= std::ssize(op.results());
  op.shapes.assign(op.results().size(), shape);
}

void shapeStridedSlice(ShapeStep& op) {
  const Integers input = op.shape(0);
  const Integers starts = op.values(1);
  const Integers ends = op.values(2);
  const Integers steps = op.values(3);
  if (op.number("ellipsis_mask", 0) != 0 || op.number("new_axis_mask", 0) != 0 || op.text("offset") == "true") return;
  Integers shape;
  for (std::int64_t i = 0; i < std::ssize(input); ++i) {
    if (i >= std::ssize(starts)) {
      shape.push_back(input[i]);
      continue;
    }
    const auto isSet = [&](std::string_view mask) { return i < 32 && (op.number(mask, 0) >> i & 1) != 0; };
    const std::int64_t step = op.at(steps, i);
    const std::int64_t farEnd = step > 0 ? INT64_MAX : -INT64_MAX;
    std::int64_t start = isSet("begin_mask") ? -farEnd : starts[i];
    const std::int64_t length = sliceLength(op, input[i], start, isSet("end_mask") ? farEnd : op.at(ends, i), step);
    if (!isSet("shrink_axis_mask")) shape.push_back(length);
    if (input.size() == 1) takeValues(op, start, shape.empty() ? 1 : length, step);
  }
  op.shapes = {shape};
}

void shapeLitePad(ShapeStep& op) {
  Integers shape = op.shape(0);
  const Integers pads = op.values(1);
  for (std::int64_t i = 0; i < std::ssize(shape); ++i)
    shape[i] = paddedSize(shape[i], op.at(pads, 2 * i), op.at(pads, 2 * i + 1));
  op.shapes = {shape};
}

template <std::size_t kInput>
void shapeAsTold(ShapeStep& op) {
  op.shapes = {op.values(kInput)};
}

constexpr auto kLiteShapes = std::to_array<NameRow<ShapeRule>>({
    {"ADD", shapeArithmetic<'+'>},
    {"SUB", shapeArithmetic<'-'>},
    {"MUL", shapeArithmetic<'*'>},
    {"CAST", shapeAsInput},
    {"CUMSUM L2_NORMALIZATION LOG_SOFTMAX SOFTMAX", shapeKept},
    {"AVERAGE_POOL_2D CONV_2D CONV_3D DEPTHWISE_CONV_2D DEPTH_TO_SPACE L2_POOL_2D "
     "MAX_POOL_2D RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR SPACE_TO_DEPTH",
     shapeKeepingBatch},
    {"CONV_3D_TRANSPOSE FILL TRANSPOSE_CONV", shapeAsTold<0>},
    {"BROADCAST_TO", shapeAsTold<1>},
    {"FULLY_CONNECTED", shapeFullyConnected},
    {"BATCH_MATMUL", shapeLiteProduct},
    {"RESHAPE SQUEEZE", shapeLiteReshape},
    {"EXPAND_DIMS", shapeExpandDims},
    {"ARG_MAX ARG_MIN MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM", shapeLiteReduction},
    {"TRANSPOSE", shapeLiteTranspose},
    {"CONCATENATION", shapeConcatenated},
    {"GATHER", shapeGathered},
    {"PACK", shapePack},
    {"UNPACK", shapeUnpack},
    {"SPLIT", shapeLiteSplit},
    {"STRIDED_SLICE", shapeStridedSlice},
    {"MIRROR_PAD PAD PADV2", shapeLitePad},
    {"TILE", shapeTiled},
    {"SHAPE", shapeOfShape},
});

}  // namespace

ShapeRule liteShapeRule(const Module& module, NodeId node) {
  if (const ShapeRule* listed = findByName<kLiteShapes>(module.node(node).op.view())) return *listed;
  return habitsOf(module, node).isElementwise ? shapeByElement : nullptr;
}

}  // namespace opdiff::work
