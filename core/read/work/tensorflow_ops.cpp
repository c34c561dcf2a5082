#include "core/read/work/tensorflow_ops.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/text_map.h"
#include "core/read/work/convolution.h"
#include "core/read/work/einsum.h"

namespace opdiff::work {
namespace {

std::int64_t beyond(std::int64_t count, std::int64_t part) { return std::max<std::int64_t>(count - part, 0); }

// So many for each element of one operand.
template <std::size_t kSlot, int kFlops, int kTranscendentals = 0>
void countByOperand(Tally& op) {
  op.accessAll();
  const std::int64_t count = op.elements(op.operand(kSlot));
  op.work.flops = product({count, kFlops});
  op.work.transcendentals = product({count, kTranscendentals});
}

// It reads and writes only the part of a variable that its third operand updates.
template <int kFlops>
void countSparseUpdate(Tally& op) {
  op.work.flops = product({op.elements(op.operand(2)), kFlops});
  op.work.bytesAccessed = sum({op.bytes(op.operand(1)), product({3, op.bytes(op.operand(2))})});
}

void countAddN(Tally& op) { countPerElement(op, beyond(static_cast<std::int64_t>(op.operandCount()), 1), 0); }

void countReduction(Tally& op) {
  op.accessAll();
  const std::int64_t folded = beyond(op.elements(op.operand(0)), op.elements(op.result()));
  op.work.flops = op.work.isUnknown ? 0 : folded;
}

// `kPasses` over the elements, of which `kFolds` are reductions along the last axis.
template <int kPasses, int kFolds, bool kTakesLogarithm>
void countSoftmax(Tally& op) {
  op.accessAll();
  const Integers sizes = op.sizes(op.operand(0));
  const std::int64_t count = product(sizes);
  const std::int64_t rows = count == 0 || sizes.empty() ? count : count / sizes.back();
  op.work.flops = sum({product({kPasses - kFolds, count}), product({kFolds, count - rows})});
  op.work.transcendentals = sum({count, kTakesLogarithm ? rows : 0});
}

// A scale and a shift, after a mean and a variance if it trains.
void countBatchNorm(Tally& op) {
  op.work.flops = product({op.elements(op.operand(0)), op.text("is_training") == "false" ? 2 : 6});
  op.work.bytesAccessed = product({2, op.bytes(op.operand(0))});
}

void countBatchNormGradient(Tally& op) {
  op.work.flops = product({op.elements(op.operand(0)), 8});
  op.work.bytesAccessed = product({3, op.bytes(op.operand(0))});
}

// Grappler lists the ops that it has folded into a product's kernel.
void addFusedOps(Tally& op) {
  constexpr std::size_t kLongestChain = 256;
  const std::string_view chain = op.text("fused_ops");
  if (chain.size() > kLongestChain) op.unknown();
  for (const absl::string_view name :
       absl::StrSplit(toAbsl(chain.substr(0, kLongestChain)), absl::ByAnyChar("[\", ]"), absl::SkipEmpty())) {
    static constexpr OpRule kScaleAndShift{countEach<2>, {.isElementwise = true}};
    const OpRule* rule = name == "FusedBatchNorm" ? &kScaleAndShift : findTensorFlowRule(toStd(name));
    if (rule == nullptr || !rule->habits.isElementwise) {
      op.unknown();
      continue;
    }
    Tally part(op.module(), op.id());
    rule->count(part);
    op.work.flops = sum({op.work.flops, part.work.flops});
    op.work.transcendentals = sum({op.work.transcendentals, part.work.transcendentals});
  }
}

void countMatMul(Tally& op) {
  op.accessAll();
  const bool isTransposed = op.text("transpose_a") == "true" || op.text("adj_x") == "true";
  op.work.flops = dotFlops(op, {std::ssize(op.sizes(op.operand(0))) - (isTransposed ? 2 : 1)});
  addFusedOps(op);
}

void countEquation(Tally& op) { countEinsum(op, op.text("equation")); }

// A filter has the spatial axes, then the input features of a group, then the output features. A depthwise one has the
// channels and their multiplier there, which gives the same product.
void countFilter(Tally& op, const Type* inputType, const Type* filterType, const Type* outputType) {
  op.accessAll();
  const Integers input = op.sizes(inputType);
  const Integers filter = op.sizes(filterType);
  const Integers output = op.sizes(outputType);
  const Integers strides = op.integers("strides");
  const Integers dilations = op.integers("dilations");
  const Integers padding = op.integers("explicit_paddings");
  const bool isSame = op.text("padding") == "\"SAME\"";
  const std::int64_t firstSpatial = op.text("data_format").starts_with("\"NC") ? 2 : 1;
  const std::int64_t spatialCount = std::ssize(filter) - 2;
  // An input may have several batch axes.
  const std::int64_t extra = std::ssize(input) - std::ssize(filter);
  std::int64_t products = product({op.at(filter, spatialCount), op.at(filter, spatialCount + 1), op.at(output, extra)});
  for (std::int64_t i = 0; i < extra; ++i) products = product({products, op.at(output, i)});
  std::vector<SpatialAxis> axes;
  for (std::int64_t i = 0; i < spatialCount; ++i) {
    const std::int64_t place = firstSpatial + i;
    SpatialAxis axis{.input = op.at(input, extra + place),
                     .kernel = filter[i],
                     .output = op.at(output, extra + place),
                     .stride = op.at(strides, place),
                     .kernelDilation = itemOr(op, dilations, place, 1)};
    axis.padding = isSame ? samePadding(axis) : itemOr(op, padding, 2 * place, 0);
    axes.push_back(axis);
  }
  op.work.flops = convolutionFlops(op, products, axes);
  addFusedOps(op);
}

void countConv(Tally& op) { countFilter(op, op.operand(0), op.operand(1), op.result()); }
void countConvBackpropInput(Tally& op) { countFilter(op, op.result(), op.operand(1), op.operand(2)); }
void countConvBackpropFilter(Tally& op) { countFilter(op, op.operand(0), op.result(), op.operand(2)); }

// For each element of `pooled`: the window's size, and `more`.
void countWindows(Tally& op, const Type* pooled, std::int64_t more) {
  op.accessAll();
  const Integers window = op.integers("ksize");
  const bool isValid = !window.empty() && std::ranges::min(window) > 0;
  op.work.flops = isValid ? product({op.elements(pooled), product(window) + more}) : op.unknown();
}

void countMaxPool(Tally& op) { countWindows(op, op.result(), -1); }
void countAvgPool(Tally& op) { countWindows(op, op.result(), 0); }
void countMaxPoolGradient(Tally& op) { countWindows(op, op.operand(2), 0); }
void countAvgPoolGradient(Tally& op) { countWindows(op, op.operand(1), 1); }

// Its other operands only name the group.
template <int kFlops>
void countExchange(Tally& op) {
  const std::int64_t sent = op.operandCount() == 0 ? 0 : op.bytes(op.operand(0));
  op.work.collectiveBytes = std::max(sent, op.resultBytes());
  op.work.bytesAccessed = sum({sent, op.resultBytes()});
  op.work.flops = product({kFlops, op.elements(op.result())});
}

// The table counts the branches or the body, if the reader has bound them.
void countControlFlow(Tally& op) {
  const auto isBound = [](const Callee& callee) { return callee.binding != Binding::kOpaque; };
  if (std::ranges::count_if(op.module().callees(op.id()), isBound) < 2) op.unknown();
}

// How often the ops of its frame run is not known.
void countBackEdge(Tally& op) { op.unknown(); }

constexpr OpHabits kByElement{.isElementwise = true};

constexpr auto kTensorFlowOps = std::to_array<NameRow<OpRule>>({
    {"Abs Add AddV2 BiasAdd BiasAddV1 BitwiseAnd BitwiseOr BitwiseXor Cast Ceil ClipByValue Complex ComplexAbs Conj "
     "Div "
     "Equal Floor FloorMod Greater GreaterEqual Imag Inv Invert IsFinite IsInf IsNan LeftShift Less LessEqual "
     "LogicalAnd LogicalNot LogicalOr Maximum Minimum Mod Mul Neg NotEqual Real RealDiv Reciprocal Relu Relu6 "
     "RightShift Rint Round Select SelectV2 Sign Square Sub TruncateDiv TruncateMod",
     {countEach<1>, kByElement}},
    {"FloorDiv ReluGrad SqrtGrad SquaredDifference", {countEach<2>, kByElement}},
    {"ApproximateEqual DivNoNan InvGrad LeakyRelu LeakyReluGrad MulNoNan ReciprocalGrad SigmoidGrad Softsign TanhGrad "
     "Xdivy",
     {countEach<3>, kByElement}},
    {"EluGrad Relu6Grad RsqrtGrad SoftsignGrad", {countEach<4>, kByElement}},
    {"SeluGrad", {countEach<5>, kByElement}},
    {"Acos Acosh Asin Asinh Atan Atan2 Atanh Cos Cosh Digamma Erf Erfc Erfinv Exp Expm1 Lgamma Log Log1p Pow Rsqrt "
     "Sigmoid Sin Sinh Sqrt Tan Tanh",
     {countEach<0, 1>, kByElement}},
    {"Softplus", {countEach<0, 2>, kByElement}},
    {"SoftplusGrad", {countEach<1, 1>, kByElement}},
    {"Elu", {countEach<2, 1>, kByElement}},
    {"Xlog1py Xlogy", {countEach<3, 1>, kByElement}},
    {"GeluExact Selu", {countEach<4, 1>, kByElement}},
    {"GeluApproximate", {countEach<8, 1>, kByElement}},
    {"AccumulateNV2 AddN", {countAddN, kByElement}},
    {"CheckNumerics Cumprod Cumsum OneHot", {countEach<1>}},
    {"RandomStandardNormal RandomUniform RandomUniformInt StatelessRandomNormal StatelessRandomNormalV2 "
     "StatelessRandomUniform StatelessRandomUniformIntV2 StatelessRandomUniformV2 StatelessTruncatedNormal "
     "StatelessTruncatedNormalV2 TruncatedNormal",
     {countEach<0, 1>}},

    {"BatchMatMul BatchMatMulV2 BatchMatMulV3 MatMul _FusedMatMul _MklMatMul _MklNativeFusedMatMul", {countMatMul}},
    {"Einsum XlaEinsum", {countEquation}},
    {"Conv2D Conv3D DepthwiseConv2dNative FusedDepthwiseConv2dNative _FusedConv2D _FusedConv3D "
     "_FusedDepthwiseConv2dNative _MklNativeConv2D _MklNativeFusedConv2D",
     {countConv}},
    {"Conv2DBackpropInput Conv3DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput",
     {countConvBackpropInput}},
    {"Conv2DBackpropFilter Conv3DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter",
     {countConvBackpropFilter}},
    {"MaxPool MaxPool3D MaxPoolWithArgmax", {countMaxPool}},
    {"AvgPool AvgPool3D", {countAvgPool}},
    {"MaxPool3DGrad MaxPoolGrad", {countMaxPoolGradient}},
    {"AvgPool3DGrad AvgPoolGrad", {countAvgPoolGradient}},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", {countBatchNorm}},
    {"FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", {countBatchNormGradient}},

    {"All Any ArgMax ArgMin BiasAddGrad Max Min Prod Sum", {countReduction}},
    {"Mean SegmentMax SegmentMean SegmentMin SegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentSum",
     {countByOperand<0, 1>}},
    {"L2Loss", {countByOperand<0, 2>}},
    {"Softmax", {countSoftmax<4, 2, false>}},
    {"LogSoftmax", {countSoftmax<4, 2, true>}},
    // These give the gradient too.
    {"SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits", {countSoftmax<8, 3, true>}},

    {"AssignAdd AssignAddVariableOp AssignSub AssignSubVariableOp", {countByOperand<1, 1>}},
    {"ApplyGradientDescent ResourceApplyGradientDescent", {countByOperand<2, 2>}},
    {"ApplyMomentum ResourceApplyKerasMomentum ResourceApplyMomentum", {countByOperand<3, 4>}},
    {"ApplyAdam ResourceApplyAdam", {countByOperand<9, 11, 1>}},
    {"ResourceScatterAdd ResourceScatterSub ScatterAdd ScatterSub TensorScatterAdd TensorScatterSub",
     {countSparseUpdate<1>}},
    {"ResourceScatterUpdate ScatterUpdate TensorScatterUpdate", {countSparseUpdate<0>}},

    {"CollectiveReduce CollectiveReduceV2 CollectiveReduceV3 CrossReplicaSum DTensorAllReduce NcclAllReduce "
     "XlaAllReduce",
     {countExchange<1>}},
    {"AllToAll CollectiveAllToAllV2 CollectiveAllToAllV3 CollectiveBcastRecv CollectiveBcastRecvV2 CollectiveBcastSend "
     "CollectiveBcastSendV2 CollectiveGather CollectiveGatherV2 CollectivePermute CollectiveReduceScatterV2 "
     "DTensorAllGather DTensorAllToAll DTensorReduceScatter NcclBroadcast NcclReduce XlaReduceScatter",
     {countExchange<0>}},

    {"Gather GatherNd GatherV2 ResourceGather ResourceGatherNd Slice StridedSlice", {countSlice}},
    {"Assign AssignVariableOp BatchToSpace BatchToSpaceND BroadcastTo Concat ConcatV2 ConjugateTranspose Copy CopyHost "
     "DeepCopy DepthToSpace Diag DynamicStitch Fill MatrixBandPart MirrorPad OnesLike Pack Pad PadV2 Range Reverse "
     "ReverseSequence ReverseV2 Roll Snapshot SpaceToBatch SpaceToBatchND SpaceToDepth Split SplitV StridedSliceGrad "
     "Tile Transpose Unpack ZerosLike",
     {countMove}},
    // They hand values on, or work on shapes and handles.
    {"Assert Bitcast BroadcastArgs BroadcastGradientArgs CapturedAsset CapturedResource CapturedTable CapturedVariable "
     "ConcatOffset Const ControlTrigger DisableCopyOnRead EnsureShape Enter Exit ExpandDims HostConst Identity "
     "IdentityN InvertPermutation LoopCond Merge MergeV2Checkpoints NoOp Placeholder PreventGradient Rank "
     "ReadVariableOp RefEnter RefExit RefIdentity RefMerge RefSwitch Reshape RestoreV2 SaveV2 Shape ShapeN "
     "ShardedFilename Size Squeeze StatelessRandomGetKeyCounter StopGradient Switch TensorListFromTensor "
     "TensorListGetItem TensorListLength TensorListPopBack TensorListPushBack TensorListReserve TensorListSetItem "
     "TensorListStack EmptyTensorList UnreadCapture VarHandleOp VarIsInitializedOp VariableShape VariableV2 "
     "XlaOptimizationBarrier XlaSharding _DeviceRetval _HostRecv _HostSend _Recv _Retval _Send _SwitchN",
     {countNothing}},
    {"DataFormatDimMap DataFormatVecPermute IsVariableInitialized MergeSummary ScalarSummary", {countNothing}},
    {"PartitionedCall StatefulPartitionedCall", {countCall}},
    {"Case If StatelessCase StatelessIf StatelessWhile While", {countControlFlow}},
    {"NextIteration NextIteration.Sink NextIteration.Source RefNextIteration", {countBackEdge}},
});

}  // namespace

const OpRule* findTensorFlowRule(std::string_view op) { return findByName<kTensorFlowOps>(op); }

}  // namespace opdiff::work
