// TensorFlow Lite's ops count as the TensorFlow ops that they were made from. Integer arithmetic counts as FLOPs too.
#include <algorithm>
#include <array>
#include <vector>

#include "core/base/text_map.h"
#include "core/read/work/convolution.h"
#include "core/read/work/op_kinds.h"
#include "core/read/work/rules.h"
#include "core/read/work/shape_rules.h"
#include "core/read/work/tensorflow_ops.h"

namespace opdiff::work {
namespace {

// For a bias, if the op has that operand.
void addBias(Tally& op, std::size_t slot) {
  if (op.operand(slot) != nullptr) op.work.flops = sum({op.work.flops, op.elements(op.result())});
}

void addActivation(Tally& op) {
  const std::string_view activation = op.text("fused_activation_function");
  if (activation.empty() || activation == "NONE") return;
  std::int64_t& total = activation == "TANH" ? op.work.transcendentals : op.work.flops;
  total = sum({total, op.elements(op.result())});
}

// 1 if the op has no such option.
std::int64_t factorOf(Tally& op, const std::string& key) { return itemOr(op, op.integers(key), 0, 1); }

// `axes` names the spatial axes, which follow the batch. The kernel has them from `firstOfKernel` on.
void countLiteFilter(Tally& op, std::string_view axes, const Integers& input, const Integers& kernel,
                     std::int64_t firstOfKernel, const Integers& output, std::int64_t features) {
  op.accessAll();
  std::vector<SpatialAxis> spatial;
  for (std::int64_t i = 0; i < std::ssize(axes); ++i) {
    SpatialAxis axis{.input = op.at(input, i + 1),
                     .kernel = op.at(kernel, firstOfKernel + i),
                     .output = op.at(output, i + 1),
                     .stride = factorOf(op, std::string("stride_") + axes[i]),
                     .kernelDilation = factorOf(op, std::string("dilation_") + axes[i] + "_factor")};
    if (op.text("padding") == "SAME") axis.padding = samePadding(axis);
    spatial.push_back(axis);
  }
  op.work.flops = convolutionFlops(op, product({op.at(output, 0), features}), spatial);
}

// A kernel is [out, h, w, in], and a depthwise one [1, h, w, out].
void countLiteConv(Tally& op) {
  const Integers kernel = op.sizes(op.operand(1));
  countLiteFilter(op, "hw", op.sizes(op.operand(0)), kernel, 1, op.sizes(op.result()),
                  product({op.at(kernel, 0), op.at(kernel, 3)}));
  addBias(op, 2);
}

// Its operands are a shape, the kernel and the input.
void countLiteTransposedConv(Tally& op) {
  const Integers kernel = op.sizes(op.operand(1));
  countLiteFilter(op, "hw", op.sizes(op.result()), kernel, 1, op.sizes(op.operand(2)),
                  product({op.at(kernel, 0), op.at(kernel, 3)}));
  addBias(op, 3);
}

// A kernel is [d, h, w, in, out], or [d, h, w, out, in] if it is transposed.
template <bool kIsTransposed>
void countLiteConv3d(Tally& op) {
  const Integers kernel = op.sizes(op.operand(1));
  countLiteFilter(op, "dhw", op.sizes(kIsTransposed ? op.result() : op.operand(0)), kernel, 0,
                  op.sizes(kIsTransposed ? op.operand(2) : op.result()), product({op.at(kernel, 3), op.at(kernel, 4)}));
  addBias(op, kIsTransposed ? 3 : 2);
}

// The weights are [out, in].
void countFullyConnected(Tally& op) {
  op.accessAll();
  op.work.flops = product({2, op.elements(op.result()), op.at(op.sizes(op.operand(1)), 1)});
  addBias(op, 2);
}

template <int kPerElement, int kMore>
void countLitePool(Tally& op) {
  op.accessAll();
  const std::int64_t height = factorOf(op, "filter_height");
  const std::int64_t width = factorOf(op, "filter_width");
  op.work.flops = height > 0 && width > 0
                      ? product({op.elements(op.result()), product({kPerElement, height, width}) + kMore})
                      : op.unknown();
}

// Each row of the input meets every constant matrix once. The gates' own arithmetic is not counted.
void countRecurrence(Tally& op) {
  op.accessAll();
  Integers rows = op.sizes(op.operand(0));
  if (!rows.empty()) rows.pop_back();
  for (const Edge& edge : op.module().dataInputs(op.id()).subspan(std::min<std::size_t>(op.operandCount(), 1))) {
    const Type* type = op.typeOf(edge.source());
    if (type == nullptr || op.module().node(edge.producer).opClass == OpClass::kParameter) continue;
    if (op.sizes(type).size() == 2)
      op.work.flops = sum({op.work.flops, product({2, product(rows), op.elements(type)})});
  }
  op.unknown();
}

void countLookup(Tally& op) { op.work.bytesAccessed = sum({product({2, op.resultBytes()}), op.bytes(op.operand(0))}); }

struct LiteRule {
  // If it is set, the op counts as that op of TensorFlow.
  std::string_view as;
  OpRule rule{};
  OpKind kind = OpKind::kOther;
};

constexpr LiteRule contraction(Rule count) { return {.rule = {count}, .kind = OpKind::kContraction}; }
constexpr LiteRule reduction(Rule count) { return {.rule = {count}, .kind = OpKind::kReduction}; }

constexpr auto kLiteOps = std::to_array<NameRow<LiteRule>>({
    {"ABS ADD BITWISE_XOR CAST CEIL COMPLEX_ABS DIV EQUAL FLOOR FLOOR_MOD GREATER GREATER_EQUAL IMAG LESS LESS_EQUAL "
     "LOGICAL_AND LOGICAL_NOT LOGICAL_OR MAXIMUM MINIMUM MUL NEG NOT_EQUAL REAL RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 "
     "RIGHT_SHIFT ROUND SELECT SELECT_V2 SIGN SQUARE SUB STABLEHLO_ABS STABLEHLO_ADD STABLEHLO_AND STABLEHLO_CLAMP "
     "STABLEHLO_COMPARE STABLEHLO_CONVERT STABLEHLO_DIVIDE STABLEHLO_FLOOR STABLEHLO_MAXIMUM STABLEHLO_MINIMUM "
     "STABLEHLO_MULTIPLY STABLEHLO_NEGATE STABLEHLO_OR STABLEHLO_REMAINDER STABLEHLO_SELECT STABLEHLO_SHIFT_LEFT "
     "STABLEHLO_SUBTRACT",
     {"Add"}},
    {"DEQUANTIZE FAKE_QUANT QUANTIZE", {"Cast"}},
    {"FLOOR_DIV SQUARED_DIFFERENCE", {"FloorDiv"}},
    {"LEAKY_RELU PRELU", {"LeakyRelu"}},
    {"HARD_SWISH", {.rule = {countEach<4>, {.isElementwise = true}}, .kind = OpKind::kElementwise}},
    {"ATAN2 COS EXP LOG LOGISTIC POW RSQRT SIN SQRT TANH STABLEHLO_CBRT STABLEHLO_COSINE STABLEHLO_EXPONENTIAL "
     "STABLEHLO_LOG STABLEHLO_LOGISTIC STABLEHLO_POWER STABLEHLO_RSQRT STABLEHLO_TANH",
     {"Exp"}},
    {"ELU", {"Elu"}},
    {"GELU", {"GeluExact"}},
    {"ADD_N", {"AddN"}},
    {"CUMSUM", {"Cumsum"}},
    {"ONE_HOT", {"OneHot"}},
    {"RANDOM_STANDARD_NORMAL RANDOM_UNIFORM", {"RandomUniform"}},

    {"BATCH_MATMUL", {"BatchMatMulV2"}},
    {"CONV_2D DEPTHWISE_CONV_2D", contraction(countLiteConv)},
    {"TRANSPOSE_CONV", contraction(countLiteTransposedConv)},
    {"CONV_3D", contraction(countLiteConv3d<false>)},
    {"CONV_3D_TRANSPOSE", contraction(countLiteConv3d<true>)},
    {"FULLY_CONNECTED", contraction(countFullyConnected)},
    {"BIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_RNN LSTM RNN SVDF UNIDIRECTIONAL_SEQUENCE_LSTM "
     "UNIDIRECTIONAL_SEQUENCE_RNN",
     contraction(countRecurrence)},
    {"STABLEHLO_CONVOLUTION STABLEHLO_DOT_GENERAL", contraction(countUnknownArithmetic)},

    {"MAX_POOL_2D", reduction(countLitePool<1, -1>)},
    {"AVERAGE_POOL_2D", reduction(countLitePool<1, 0>)},
    {"L2_POOL_2D", reduction(countLitePool<2, 0>)},
    {"L2_NORMALIZATION", reduction(countEach<3>)},
    {"ARG_MAX ARG_MIN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM", {"Sum"}},
    {"MEAN SEGMENT_SUM UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM", {"Mean"}},
    {"SOFTMAX", {"Softmax"}},
    {"LOG_SOFTMAX", {"LogSoftmax"}},
    {"TOPK_V2", {"TopKV2"}},
    // Three interpolations between two numbers.
    {"RESIZE_BILINEAR", {.rule = {countEach<9>}}},

    {"GATHER GATHER_ND SLICE STRIDED_SLICE STABLEHLO_DYNAMIC_SLICE STABLEHLO_GATHER STABLEHLO_SLICE", {"Slice"}},
    {"EMBEDDING_LOOKUP", {.rule = {countLookup}, .kind = OpKind::kMovement}},
    {"ASSIGN_VARIABLE BATCH_TO_SPACE_ND BROADCAST_TO CONCATENATION DENSIFY DEPTH_TO_SPACE DILATE DYNAMIC_UPDATE_SLICE "
     "FILL MATRIX_DIAG MATRIX_SET_DIAG MIRROR_PAD PACK PAD PADV2 RANGE RESIZE_NEAREST_NEIGHBOR REVERSE_SEQUENCE "
     "REVERSE_V2 SPACE_TO_BATCH_ND SPACE_TO_DEPTH SPARSE_TO_DENSE SPLIT SPLIT_V TILE TRANSPOSE UNPACK ZEROS_LIKE "
     "STABLEHLO_BROADCAST_IN_DIM STABLEHLO_CONCATENATE STABLEHLO_DYNAMIC_UPDATE_SLICE STABLEHLO_IOTA STABLEHLO_PAD "
     "STABLEHLO_TRANSPOSE",
     {"Tile"}},
    {"BITCAST EXPAND_DIMS RESHAPE SQUEEZE STABLEHLO_RESHAPE", {"Reshape"}},
    // The last one sets a model up, and is no part of a step.
    {"BROADCAST_ARGS HASHTABLE HASHTABLE_SIZE RANK READ_VARIABLE SHAPE VAR_HANDLE CALL_ONCE", {"Shape"}},
    {"CALL STABLEHLO_COMPOSITE", {"PartitionedCall"}},
    {"IF WHILE STABLEHLO_CASE STABLEHLO_WHILE", {"While"}},
});

LiteRule liteRuleOf(const Module& module, NodeId id) {
  constexpr std::string_view kFlex = "Flex";
  const std::string_view op = module.node(id).op.view();
  if (module.node(id).synthetic) return {"Const"};
  if (op.starts_with(kFlex)) return {op.substr(kFlex.size())};
  if (const Attribute* approximate = op == "GELU" ? module.findAttribute(id, "approximate") : nullptr;
      approximate != nullptr && approximate->value == "true")
    return {"GeluApproximate"};
  const LiteRule* listed = findByName<kLiteOps>(op);
  return listed != nullptr ? *listed : LiteRule();
}

const OpRule* opRuleOf(const LiteRule& lite) {
  return lite.rule.count != nullptr ? &lite.rule : findTensorFlowRule(lite.as);
}

void countLiteOp(Tally& op) {
  const LiteRule lite = liteRuleOf(op.module(), op.id());
  const OpRule* rule = opRuleOf(lite);
  op.work.isUnknown = rule == nullptr;
  if (rule == nullptr) return;
  rule->count(op);
  addActivation(op);
}

OpWork liteWork(const Module& module, NodeId id) {
  Tally op(module, id);
  countLiteOp(op);
  return op.work;
}

ModuleWork inferredLiteWork(const Module& module) {
  return workWith(ShapeInference(module, liteShapeRule), module, countLiteOp);
}

OpHabits liteHabits(const Module& module, NodeId id) { return habitsBy(opRuleOf(liteRuleOf(module, id))); }

OpKind liteKind(const Module& module, NodeId id) {
  const LiteRule lite = liteRuleOf(module, id);
  return lite.as.empty() ? lite.kind : tensorFlowOpKind(lite.as);
}

std::vector<Donation> liteDonations(const Module& /*module*/) { return {}; }

Placement litePlacement(const Module& /*module*/, NodeId /*id*/) { return {}; }

std::string_view liteAuthoredName(const Module& module, NodeId id) {
  return module.node(id).opClass == OpClass::kResult ? "" : module.node(id).name.view();
}

}  // namespace

const CostRules kLiteRules{
    .work = liteWork,
    .habits = liteHabits,
    .donations = liteDonations,
    .kind = liteKind,
    .placement = litePlacement,
    .authoredName = liteAuthoredName,
    .inferredWork = inferredLiteWork,
    .shapesAdvice = "for more shapes, convert the model with fixed input sizes, as in keras.Input(shape, batch_size=1)",
    .hasRecords = false};

}  // namespace opdiff::work
