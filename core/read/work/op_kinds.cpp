#include "core/read/work/op_kinds.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/base/text_map.h"
#include "core/read/work/library_calls.h"
#include "core/read/work/tensorflow_ops.h"

namespace opdiff::work {
namespace {

// These tables list what an op's cost rule does not tell. MLIR's mnemonics have dashes here, as HLO's opcodes do.
constexpr auto kXlaKinds = std::to_array<NameRow<OpKind>>({
    {"cholesky convolution dot dot-general dynamic-conv einsum fft ragged-dot scaled-dot triangular-solve "
     "unary-einsum",
     OpKind::kContraction},
    {"batch-norm-grad batch-norm-inference batch-norm-training reduce reduce-window select-and-scatter sort top-k topk",
     OpKind::kReduction},
    {"bitcast broadcast-in-dim copy-done copy-start dynamic-broadcast-in-dim dynamic-gather dynamic-pad "
     "dynamic-update-slice real-dynamic-slice scatter torch-index-select",
     OpKind::kMovement},
});

constexpr auto kTensorFlowKinds = std::to_array<NameRow<OpKind>>({
    {"BatchMatMul BatchMatMulV2 BatchMatMulV3 Conv2D Conv2DBackpropFilter Conv2DBackpropInput Conv3D "
     "Conv3DBackpropFilter Conv3DBackpropFilterV2 Conv3DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNative "
     "DepthwiseConv2dNativeBackpropFilter DepthwiseConv2dNativeBackpropInput Einsum FusedDepthwiseConv2dNative MatMul "
     "XlaEinsum _FusedConv2D _FusedConv3D _FusedDepthwiseConv2dNative _FusedMatMul _MklMatMul _MklNativeConv2D "
     "_MklNativeFusedConv2D _MklNativeFusedMatMul",
     OpKind::kContraction},
    {"All Any ArgMax ArgMin AvgPool AvgPool3D AvgPool3DGrad AvgPoolGrad BiasAddGrad Cumprod Cumsum FusedBatchNorm "
     "FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3 FusedBatchNormV2 FusedBatchNormV3 L2Loss LogSoftmax "
     "Max MaxPool MaxPool3D MaxPool3DGrad MaxPoolGrad MaxPoolWithArgmax Mean Min Prod SegmentMax SegmentMean "
     "SegmentMin SegmentSum Softmax SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits Sum TopKV2 "
     "UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentSum",
     OpKind::kReduction},
    {"ApplyAdam ApplyGradientDescent ApplyMomentum AssignAdd AssignAddVariableOp AssignSub AssignSubVariableOp "
     "ResourceApplyAdam ResourceApplyGradientDescent ResourceApplyKerasMomentum ResourceApplyMomentum",
     OpKind::kElementwise},
    {"Bitcast ExpandDims Reshape ResourceScatterUpdate ScatterUpdate Squeeze TensorScatterUpdate", OpKind::kMovement},
    {"_HostRecv _HostSend _Recv _Send", OpKind::kCollective},
});

OpKind kindByRule(const OpRule* rule) {
  if (rule == nullptr) return OpKind::kOther;
  if (rule->habits.isElementwise) return OpKind::kElementwise;
  return rule->count == countMove || rule->count == countSlice ? OpKind::kMovement : OpKind::kOther;
}

OpKind xlaKind(const Node& node, std::string_view opcode) {
  if (opcode == "custom-call") return callsContraction(node.detail.view()) ? OpKind::kContraction : OpKind::kOther;
  const OpKind* kind = findByName<kXlaKinds>(opcode);
  return kind != nullptr ? *kind : kindByRule(findXlaRule(opcode));
}

}  // namespace

OpKind tensorFlowOpKind(std::string_view op) {
  const OpKind* kind = findByName<kTensorFlowKinds>(op);
  return kind != nullptr ? *kind : kindByRule(findTensorFlowRule(op));
}

OpKind hloKind(const Module& module, NodeId id) { return xlaKind(module.node(id), module.node(id).op.view()); }

OpKind mlirKind(const Module& module, NodeId id) {
  const std::string_view op = module.node(id).op.view();
  std::string mnemonic(op.substr(op.find('.') + 1));
  if (op.starts_with("tf.")) return tensorFlowOpKind(mnemonic);
  std::ranges::replace(mnemonic, '_', '-');
  const OpKind kind = xlaKind(module.node(id), mnemonic);
  return kind == OpKind::kOther && habitsOf(module, id).isElementwise ? OpKind::kElementwise : kind;
}

OpKind graphDefKind(const Module& module, NodeId id) { return tensorFlowOpKind(module.node(id).op.view()); }

}  // namespace opdiff::work
