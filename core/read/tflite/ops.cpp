#include "core/read/tflite/ops.h"

#include <algorithm>
#include <array>

#include "core/base/text_map.h"
#include "core/graph/element_type.h"
#include "core/graph/quantisation.h"
#include "core/read/tensorflow/op_semantics.h"
#include "core/read/work/rules.h"

namespace opdiff::tflite {
namespace {

constexpr OpTraits total(Law law = Law::kNothing) { return {.law = law, .purity = Purity::kTotal}; }
constexpr OpTraits commuting(Law law = Law::kNothing) {
  return {.law = law, .purity = Purity::kTotal, .commutative = true};
}
constexpr OpTraits adapter(Law law) { return {.opClass = OpClass::kAdapter, .law = law, .purity = Purity::kTotal}; }
constexpr OpTraits calling(Binding binding) {
  return {.opClass = binding == Binding::kCall ? OpClass::kCall : OpClass::kCompute,
          .purity = Purity::kTotal,
          .binding = binding};
}

// An op counts as total if no value of its operands makes it fail. The built-in ops that are not listed are functions
// of their operands too, but may.
constexpr auto kTraits = std::to_array<NameRow<OpTraits>>({
    {"ADD ADD_N STABLEHLO_ADD", commuting(Law::kSum)},
    {"MUL STABLEHLO_MULTIPLY", commuting(Law::kProduct)},
    {"BITWISE_XOR EQUAL LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM NOT_EQUAL SQUARED_DIFFERENCE STABLEHLO_AND "
     "STABLEHLO_MAXIMUM STABLEHLO_MINIMUM STABLEHLO_OR",
     commuting()},
    {"LESS", total(Law::kLess)},
    {"LESS_EQUAL", total(Law::kLessOrEqual)},
    {"GREATER", total(Law::kGreater)},
    {"GREATER_EQUAL", total(Law::kGreaterOrEqual)},
    {"RESHAPE STABLEHLO_RESHAPE", adapter(Law::kReshape)},
    {"EXPAND_DIMS SQUEEZE", adapter(Law::kExpansion)},
    {"BROADCAST_TO", adapter(Law::kStretch)},
    {"STABLEHLO_BROADCAST_IN_DIM", adapter(Law::kBroadcast)},
    {"STABLEHLO_TRANSPOSE TRANSPOSE", total(Law::kTranspose)},
    {"ABS AVERAGE_POOL_2D BATCH_MATMUL CAST CEIL CONCATENATION CONV_2D CONV_3D COS DENSIFY DEPTHWISE_CONV_2D "
     "DEQUANTIZE ELU EXP FAKE_QUANT FLOOR FULLY_CONNECTED GELU HARD_SWISH L2_NORMALIZATION LEAKY_RELU LOG LOGICAL_NOT "
     "LOGISTIC LOG_SOFTMAX MAX_POOL_2D MEAN NEG PACK PRELU QUANTIZE RANK REDUCE_MAX REDUCE_MIN REDUCE_PROD RELU RELU6 "
     "RELU_0_TO_1 RELU_N1_TO_1 ROUND SELECT SELECT_V2 SHAPE SIGN SIN SOFTMAX SQRT SQUARE SUB SUM TANH UNPACK "
     "ZEROS_LIKE",
     total()},
    {"MULTINOMIAL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM", {.purity = Purity::kDraws}},
    {"HASHTABLE_FIND HASHTABLE_SIZE READ_VARIABLE", {.purity = Purity::kReads, .effect = Effect::kReads}},
    {"ASSIGN_VARIABLE CALL_ONCE DELEGATE HASHTABLE_IMPORT PLACEHOLDER_FOR_GREATER_OP_CODES STABLEHLO_CUSTOM_CALL",
     kUnknownOp},
    {"CALL STABLEHLO_COMPOSITE", calling(Binding::kCall)},
    {"IF STABLEHLO_CASE", calling(Binding::kBranch)},
    {"STABLEHLO_WHILE WHILE", calling(Binding::kLoopBody)},
});

Wrapper wrapperOfOp(const Module& module, NodeId id) {
  const Symbol op = module.node(id).op;
  if (op == "QUANTIZE") return Wrapper::kQuantize;
  if (op == "DEQUANTIZE") return Wrapper::kDequantize;
  if (op == "FAKE_QUANT") return Wrapper::kFakeQuantize;
  const auto isFloat = [&](ValueRef value) {
    const Type* type = module.typeOf(value);
    const ElementType* element = type == nullptr ? nullptr : findElementType(type->element.view());
    return element != nullptr && element->kind == ElementType::Kind::kFloat;
  };
  const bool castsFloats = op == "CAST" && isFloat({id}) && isFloat(module.dataInputs(id).front().source());
  return castsFloats ? Wrapper::kCast : Wrapper::kNone;
}

constexpr QuantisationRules kQuantisationRules{.wrapper = wrapperOfOp};

Symbol unquotedValue(std::span<const Attribute> attributes, std::string_view key, ModuleBuilder& builder) {
  const auto found = std::ranges::find(attributes, key, [](const Attribute& each) { return each.key.view(); });
  if (found == attributes.end() || found->isDefault) return {};
  const std::string_view text = found->value.view();
  const bool isQuoted = text.size() > 2 && text.front() == '"' && text.back() == '"';
  return isQuoted ? builder.intern(text.substr(1, text.size() - 2)) : found->value;
}

}  // namespace

const Family kFamily{"TensorFlow Lite", NameTrust::kStable, &work::kLiteRules, &kQuantisationRules};

OpTraits traitsOfBuiltin(std::string_view op) {
  const OpTraits* listed = findByName<kTraits>(op);
  return listed != nullptr ? *listed : OpTraits();
}

OpTraits traitsOfCustom(std::string_view code) {
  if (!code.starts_with(kFlexPrefix)) return kUnknownOp;
  code.remove_prefix(kFlexPrefix.size());
  const std::optional<tf::OpDefinition> definition = tf::findStandardOp(code);
  const tf::OpSemantics semantics = tf::semanticsOf(code, definition ? &*definition : nullptr);
  // The functions that it runs are subgraphs, which it names.
  if (semantics.binding != Binding::kOpaque || semantics.purity >= Purity::kWrites) return kUnknownOp;
  return {.purity = semantics.purity, .effect = semantics.purity == Purity::kReads ? Effect::kReads : Effect::kPure};
}

void applyTraits(const OpTraits& traits, bool isQuantised, std::span<Attribute> attributes, Node& node,
                 ModuleBuilder& builder) {
  node.opClass = traits.opClass;
  node.purity = traits.purity;
  node.effect = traits.effect;
  node.commutative = traits.commutative;
  node.ownsBuffer = traits.opClass != OpClass::kCall;

  const Symbol activation = unquotedValue(attributes, "fused_activation_function", builder);
  // A quantised sum saturates, so its grouping is more than a matter of rounding.
  const bool regroups = traits.law == Law::kSum || traits.law == Law::kProduct;
  node.law = regroups && (isQuantised || !activation.empty()) ? Law::kNothing : traits.law;
  for (Attribute& attribute : attributes) {
    const std::string_view key = attribute.key.view();
    if (node.purity == Purity::kDraws && key.starts_with("seed") && !attribute.isDefault) node.law = Law::kSeeded;
    attribute.isSpelling = movesElements(node.law) && (key == "new_shape" || key == "squeeze_dims" ||
                                                       key == "permutation" || key == "broadcast_dimensions");
  }

  node.detail = activation;
  if (node.op == "VAR_HANDLE") node.detail = unquotedValue(attributes, "shared_name", builder);
  if (node.op == "STABLEHLO_COMPOSITE" || node.op == "STABLEHLO_CUSTOM_CALL") {
    node.detail = unquotedValue(attributes, node.op == "STABLEHLO_COMPOSITE" ? "name" : "call_target_name", builder);
    node.needsDetail = true;
  }
}

}  // namespace opdiff::tflite
