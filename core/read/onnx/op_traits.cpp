#include "core/read/onnx/op_traits.h"

#include <array>

#include "core/base/text_map.h"

namespace opdiff::onnx {
namespace {

// Before this opset, attributes steer an op's broadcasting, and a Reshape's shape could be one.
constexpr std::int64_t kFirstLawfulOpset = 7;

constexpr OpTraits total(Law law = Law::kNothing) { return {.law = law, .purity = Purity::kTotal}; }
constexpr OpTraits adapter(Law law, std::string_view spelling = {}) {
  return {OpClass::kAdapter, law, Purity::kTotal, /*ownsBuffer=*/law == Law::kStretch, spelling};
}

constexpr auto kTraits = std::to_array<NameRow<OpTraits>>({
    {"Constant", {.opClass = OpClass::kConstant, .purity = Purity::kTotal}},
    {"Identity", adapter(Law::kIdentity)},
    {"Reshape", adapter(Law::kReshape)},
    {"Squeeze Unsqueeze", adapter(Law::kExpansion, "axes")},
    {"Expand", adapter(Law::kStretch)},
    {"Flatten", adapter(Law::kNothing)},
    {"Transpose", {.law = Law::kTranspose, .purity = Purity::kTotal, .spelling = "perm"}},
    {"MemcpyFromHost MemcpyToHost", {.opClass = OpClass::kCopy}},
    {"Add Sum", total(Law::kSum)},
    {"Mul", total(Law::kProduct)},
    {"Less", total(Law::kLess)},
    {"LessOrEqual", total(Law::kLessOrEqual)},
    {"Greater", total(Law::kGreater)},
    {"GreaterOrEqual", total(Law::kGreaterOrEqual)},
    {"Abs And Ceil Clip Concat Conv Cos Einsum Elu Equal Erf Exp Floor Gelu Gemm HardSigmoid HardSwish LeakyRelu Log "
     "LogSoftmax MatMul Max Mean Min Neg Not Or Pow Reciprocal ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "Relu "
     "Round Selu Shape Sigmoid Sign Sin Size Softmax Softplus Sqrt Sub Tan Tanh Where Xor",
     total()},
    {"Cast", {.detail = "to"}},
    {"Resize Upsample Pad", {.detail = "mode"}},
    {"com.microsoft.FusedConv com.microsoft.FusedGemm com.microsoft.FusedMatMulActivation com.microsoft.NhwcFusedConv "
     "com.microsoft.nchwc.Conv",
     {.detail = "activation"}},
    // They hand on values that were made elsewhere.
    {"If Optional OptionalGetElement SequenceConstruct", {.ownsBuffer = false}},
    {"Bernoulli Dropout Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike "
     "com.microsoft.BiasDropout com.microsoft.BitmaskBiasDropout com.microsoft.BitmaskDropout com.microsoft.SampleOp "
     "com.microsoft.Sampling",
     {.purity = Purity::kDraws}},
    // They run code that the file does not show, or name values in their attributes.
    {"ai.onnx.preview.training.Gradient com.microsoft.EPContext com.microsoft.Snpe", {.purity = Purity::kWrites}},
});

}  // namespace

OpTraits traitsOf(std::string_view op, std::int64_t opset) {
  const OpTraits* listed = findByName<kTraits>(op);
  OpTraits traits = listed == nullptr ? OpTraits() : *listed;
  if (opset < kFirstLawfulOpset && traits.law != Law::kIdentity) {
    traits.law = Law::kNothing;
    traits.spelling = {};
  }
  return traits;
}

}  // namespace opdiff::onnx
