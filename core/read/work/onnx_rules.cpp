// ONNX's ops count as the TensorFlow ops that do the same, where there are such.
#include <algorithm>
#include <array>
#include <vector>

#include "core/base/text_map.h"
#include "core/read/work/einsum.h"
#include "core/read/work/onnx_products.h"
#include "core/read/work/op_kinds.h"
#include "core/read/work/rules.h"
#include "core/read/work/shape_rules.h"
#include "core/read/work/tensorflow_ops.h"

namespace opdiff::work {
namespace {

template <int kPerElement, int kMore>
void countOnnxPool(Tally& op) {
  op.accessAll();
  const Integers window = op.integers("kernel_shape");
  const bool isValid = !window.empty() && std::ranges::min(window) > 0;
  op.work.flops =
      isValid ? product({op.elements(op.result()), product({kPerElement, product(window)}) + kMore}) : op.unknown();
}

// So many for each element of its input.
template <int kFlops, int kTranscendentals = 0>
void countOnnxFold(Tally& op) {
  op.accessAll();
  op.work.flops = product({kFlops, op.elements(op.operand(0))});
  op.work.transcendentals = product({kTranscendentals, op.elements(op.operand(0))});
}

// Two reductions along its axis, and two passes. Before opset 13, the axis stands for all those from it on, which
// changes the count by less than a pass.
void countOnnxSoftmax(Tally& op) {
  op.accessAll();
  const Integers sizes = op.sizes(op.operand(0));
  const Integers axes = op.integers("axis");
  const std::int64_t axis = axes.empty() ? -1 : axes.front();
  const std::int64_t length = op.at(sizes, axis < 0 ? axis + std::ssize(sizes) : axis);
  const std::int64_t count = product(sizes);
  const std::int64_t rows = length == 0 ? 0 : count / length;
  op.work.flops = sum({product({2, count}), product({2, count - rows})});
  op.work.transcendentals = sum({count, op.node().op == "LogSoftmax" ? rows : 0});
}

// Each axis is an interpolation between two numbers, or four.
void countOnnxResize(Tally& op) {
  const std::string_view mode = op.text("mode");
  countPerElement(op, mode == "\"nearest\"" ? 0 : mode == "\"cubic\"" ? 35 : 9, 0);
}

void countOnnxEinsum(Tally& op) { countEinsum(op, op.text("equation")); }

struct OnnxRule {
  // If it is set, the op counts as that op of TensorFlow.
  std::string_view as;
  OpRule rule{};
  OpKind kind = OpKind::kOther;
};

constexpr OnnxRule contracts(Rule count) { return {.rule = {count}, .kind = OpKind::kContraction}; }
constexpr OnnxRule reduces(Rule count) { return {.rule = {count}, .kind = OpKind::kReduction}; }
constexpr OnnxRule byElement(Rule count) {
  return {.rule = {count, {.isElementwise = true}}, .kind = OpKind::kElementwise};
}

// An op of ONNX Runtime goes without its domain, unless the default domain has another of that name.
constexpr auto kOnnxOps = std::to_array<NameRow<OnnxRule>>({
    {"Abs Add And BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Cast CastLike Ceil Clip Div Equal Floor Greater "
     "GreaterOrEqual IsInf IsNaN Less LessOrEqual Mod Mul Neg Not Or Reciprocal Relu Round Sign Sub ThresholdedRelu "
     "Where "
     "Xor QLinearAdd QLinearMul QLinearWhere",
     {"Add"}},
    {"DequantizeLinear QuantizeLinear", {"Cast"}},
    {"BiasAdd", byElement(countEach<2>)},
    {"HardSigmoid LeakyRelu PRelu Shrink Softsign QLinearLeakyRelu", {"LeakyRelu"}},
    {"HardSwish", byElement(countEach<4>)},
    {"Acos Acosh Asin Asinh Atan Atanh Cos Cosh Erf Exp Log Pow Sigmoid Sin Sinh Sqrt Tan Tanh QLinearSigmoid",
     {"Exp"}},
    {"Celu Elu QuickGelu Swish", {"Elu"}},
    {"Softplus", {"Softplus"}},
    {"Mish", byElement(countEach<1, 3>)},
    {"Gelu Selu", {"GeluExact"}},
    {"BiasGelu", byElement(countEach<5, 1>)},
    {"FastGelu", {"GeluApproximate"}},
    {"Max Mean Min Sum", {"AddN"}},
    {"CumProd CumSum OneHot", {"Cumsum"}},
    {"RotaryEmbedding", {.rule = {countEach<3>}, .kind = OpKind::kElementwise}},
    {"Bernoulli RandomNormal RandomNormalLike RandomUniform RandomUniformLike", {"RandomUniform"}},

    {"Conv ConvInteger QLinearConv FusedConv NhwcConv NhwcFusedConv", contracts(countOnnxConv)},
    {"ConvTranspose", contracts(countOnnxTransposedConv)},
    {"Gemm MatMul MatMulInteger QLinearMatMul DynamicQuantizeMatMul FusedGemm FusedMatMul FusedMatMulActivation "
     "GemmFloat8 MatMulBnb4 MatMulInteger16 MatMulIntegerToFloat MatMulNBits QGemm TransposeMatMul",
     contracts(countOnnxMatMul)},
    {"Einsum", contracts(countOnnxEinsum)},
    {"GRU LSTM RNN DynamicQuantizeLSTM", contracts(countOnnxRecurrence)},
    {"Attention GroupQueryAttention MultiHeadAttention", contracts(countOnnxAttention)},
    {"com.microsoft.Attention QAttention", contracts(countOnnxSelfAttention)},
    {"DFT DeformConv STFT GemmFastGelu MoE QMoE", contracts(countUnknownArithmetic)},

    {"MaxPool NhwcMaxPool", reduces(countOnnxPool<1, -1>)},
    {"AveragePool QLinearAveragePool", reduces(countOnnxPool<1, 0>)},
    {"LpPool", reduces(countOnnxPool<2, 0>)},
    {"ArgMax ArgMin GlobalMaxPool ReduceMax ReduceMin ReduceProd ReduceSum", {"Sum"}},
    {"GlobalAveragePool ReduceLogSum ReduceMean QLinearGlobalAveragePool QLinearReduceMean", {"Mean"}},
    {"GlobalLpPool ReduceL1 ReduceL2 ReduceSumSquare", reduces(countOnnxFold<2>)},
    {"ReduceLogSumExp", reduces(countOnnxFold<1, 1>)},
    // It finds the least and the greatest, and converts.
    {"DynamicQuantizeLinear LpNormalization", reduces(countOnnxFold<3>)},
    {"BatchNormalization", reduces(countEach<2>)},
    // A mean, a difference, its square and their mean, a division, a scale and a shift.
    {"GroupNormalization InstanceNormalization LayerNormalization GroupNorm", reduces(countEach<7>)},
    {"SkipLayerNormalization", reduces(countEach<8>)},
    {"EmbedLayerNormalization", reduces(countEach<9>)},
    {"RMSNormalization SimplifiedLayerNormalization", reduces(countEach<4>)},
    {"SkipSimplifiedLayerNormalization", reduces(countEach<5>)},
    {"LogSoftmax Softmax QLinearSoftmax", reduces(countOnnxSoftmax)},
    {"LRN TopK", reduces(countUnknownArithmetic)},
    {"Resize Upsample", {.rule = {countOnnxResize}, .kind = OpKind::kMovement}},

    {"Gather GatherElements GatherND Slice GatherBlockQuantized", {"Slice"}},
    {"Concat ConcatFromSequence ConstantOfShape DepthToSpace Expand EyeLike MemcpyFromHost MemcpyToHost Pad Range "
     "ReverseSequence ScatterElements ScatterND SpaceToDepth Split TensorScatter Tile Transpose Trilu QLinearConcat "
     "ReorderInput ReorderOutput",
     {"Tile"}},
    {"BitCast Flatten Reshape Squeeze Unsqueeze", {"Reshape"}},
    // A Dropout does nothing unless it trains. The cost table counts a loop's body.
    {"Constant Dropout Identity Optional OptionalGetElement OptionalHasElement SequenceAt SequenceConstruct "
     "SequenceEmpty SequenceErase SequenceInsert SequenceLength Shape Size Loop Scan",
     {"Shape"}},
    {"If", {"If"}},
});

OnnxRule onnxRuleOf(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  if (node.synthetic) return {"Const"};
  if (node.opClass == OpClass::kCall) return {"PartitionedCall"};
  const std::string_view op = node.op.view();
  if (const Attribute* approximate = op == "Gelu" ? module.findAttribute(id, "approximate") : nullptr;
      approximate != nullptr && approximate->value == "\"tanh\"")
    return {"GeluApproximate"};
  const OnnxRule* listed = findByName<kOnnxOps>(op);
  if (listed == nullptr && op.starts_with("com.microsoft."))
    listed = findByName<kOnnxOps>(op.substr(op.rfind('.') + 1));
  return listed != nullptr ? *listed : OnnxRule();
}

const OpRule* opRuleOf(const OnnxRule& listed) {
  return listed.rule.count != nullptr ? &listed.rule : findTensorFlowRule(listed.as);
}

void countOnnxOp(Tally& op) {
  const OnnxRule listed = onnxRuleOf(op.module(), op.id());
  const OpRule* rule = opRuleOf(listed);
  op.work.isUnknown = rule == nullptr;
  if (rule != nullptr) rule->count(op);
}

OpWork onnxWork(const Module& module, NodeId id) {
  Tally op(module, id);
  countOnnxOp(op);
  return op.work;
}

ModuleWork inferredOnnxWork(const Module& module) {
  return workWith(ShapeInference(module, onnxShapeRule), module, countOnnxOp);
}

OpHabits onnxHabits(const Module& module, NodeId id) { return habitsBy(opRuleOf(onnxRuleOf(module, id))); }

OpKind onnxKind(const Module& module, NodeId id) {
  const OnnxRule listed = onnxRuleOf(module, id);
  return listed.as.empty() ? listed.kind : tensorFlowOpKind(listed.as);
}

std::vector<Donation> onnxDonations(const Module& /*module*/) { return {}; }

Placement onnxPlacement(const Module& /*module*/, NodeId /*id*/) { return {}; }

std::string_view onnxAuthoredName(const Module& module, NodeId id) { return module.node(id).name.view(); }

}  // namespace

const CostRules kOnnxRules{.work = onnxWork,
                           .habits = onnxHabits,
                           .donations = onnxDonations,
                           .kind = onnxKind,
                           .placement = onnxPlacement,
                           .authoredName = onnxAuthoredName,
                           .inferredWork = inferredOnnxWork,
                           .shapesAdvice =
                               "for more shapes, export with fixed input sizes, then run python -m "
                               "onnxruntime.tools.symbolic_shape_infer --input model.onnx --output typed.onnx",
                           .hasRecords = false};

}  // namespace opdiff::work
