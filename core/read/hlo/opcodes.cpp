#include "core/read/hlo/opcodes.h"

#include <algorithm>
#include <array>

#include "core/base/text_map.h"

namespace opdiff::hlo {
namespace {

constexpr auto kOpcodes = std::to_array<NameRow<OpcodeTraits>>({
    {"parameter", {.opClass = OpClass::kParameter, .ownsBuffer = false}},
    {"tuple", {.opClass = OpClass::kTuple, .ownsBuffer = false}},
    {"get-tuple-element", {.opClass = OpClass::kElement, .ownsBuffer = false}},
    {"bitcast", {.opClass = OpClass::kAdapter, .ownsBuffer = false}},
    {"broadcast", {.opClass = OpClass::kAdapter, .law = Law::kBroadcast}},
    {"reshape", {.opClass = OpClass::kAdapter, .law = Law::kReshape}},
    {"transpose", {.law = Law::kTranspose}},
    {"slice", {.law = Law::kSlice}},
    {"convert", {.law = Law::kIdentity}},
    {"opt-barrier", {.law = Law::kBarrier, .purity = Purity::kPartial}},
    {"constant", {OpClass::kConstant}},
    {"copy", {.opClass = OpClass::kCopy, .law = Law::kIdentity}},
    {"copy-start copy-done", {OpClass::kCopy}},
    {"fusion", {OpClass::kFusion}},
    {"call", {OpClass::kCall}},
    {"add", {.commutative = true, .law = Law::kSum}},
    {"multiply", {.commutative = true, .law = Law::kProduct}},
    {"and maximum minimum mulhi or xor", {.commutative = true}},
    {"subtract", {.law = Law::kDifference}},
    {"reduce", {.heavy = true, .law = Law::kReduction}},
    {"dynamic-slice", {.law = Law::kDynamicSlice}},
    {"dynamic-update-slice", {.heavy = true, .law = Law::kDynamicUpdate}},
    {"convolution dot gather reduce-window scan scatter sort", {.heavy = true}},
    {"custom-call", {.heavy = true, .needsDetail = true, .purity = Purity::kPartial}},
    {"async-start async-update async-done", {.purity = Purity::kPartial}},
    {"infeed outfeed rng rng-get-and-update-state", {.hasEffect = true}},
    {"send", {.opClass = OpClass::kCollective, .heavy = true, .hasEffect = true, .law = Law::kSends}},
    {"recv", {.opClass = OpClass::kCollective, .heavy = true, .hasEffect = true, .law = Law::kReceives}},
    {"abs acos acosh add-dependency after-all asin asinh atan2 atanh batch-norm-grad batch-norm-inference "
     "batch-norm-training bitcast-convert cbrt ceil cholesky clamp compare complex concatenate conditional cosh "
     "cosine count-leading-zeros divide domain dynamic-reshape erf exponential exponential-minus-one "
     "fft floor get-dimension-size imag iota is-finite log log-plus-one logistic map negate not pad partition-id "
     "popcnt power ragged-dot real reduce-precision remainder replica-id reverse rng-bit-generator round-nearest-afz "
     "round-nearest-even rsqrt scaled-dot select select-and-scatter set-dimension-size shift-left "
     "shift-right-arithmetic shift-right-logical sign sine sinh sqrt stochastic-convert tan tanh topk "
     "triangular-solve while",
     {}},
    {"recv-done send-done", {.opClass = OpClass::kCollective, .heavy = true, .purity = Purity::kWrites}},
});

// Each also stands for its -start, -update and -done.
constexpr auto kCollectivePrefixes = std::to_array<std::string_view>(
    {"all-gather", "all-reduce", "all-to-all", "collective-", "ragged-all-to-all", "reduce-scatter", "send", "recv"});

// By place.
using Roles = std::array<std::string_view, 2>;

constexpr auto kRoles = std::to_array<NameRow<Roles>>({
    {"async-start fusion", {"calls"}},
    {"while", {"body", "condition"}},
    {"select-and-scatter", {"select", "scatter"}},
    {"custom-call", {}},
});

}  // namespace

OpcodeTraits traitsOf(std::string_view opcode) {
  if (const OpcodeTraits* found = findByName<kOpcodes>(opcode)) return *found;
  const bool collective =
      std::ranges::any_of(kCollectivePrefixes, [&](auto start) { return opcode.starts_with(start); });
  return collective ? OpcodeTraits{.opClass = OpClass::kCollective, .heavy = true, .purity = Purity::kPartial}
                    : OpcodeTraits{.purity = Purity::kWrites};
}

bool isCallback(std::string_view target) {
  return target.find("callback") != std::string_view::npos || target.find("Callback") != std::string_view::npos;
}

bool callsPython(std::string_view target) {
  const bool mentionsPython = target.find("_python_") != std::string_view::npos;
  return (target.starts_with("xla_") && mentionsPython && target.ends_with("_callback")) ||
         target == "CustomSPMDPartitioning" || target == "InspectSharding";
}

bool isBuiltIn(std::string_view target) {
  static constexpr auto kTargets = std::to_array<std::string_view>(
      {"AllocateBuffer", "CreateBuffer", "LayoutConstraint", "MoveToDevice", "MoveToHost", "PadToStatic", "Pin",
       "SPMDFullToShardShape", "SPMDShardToFullShape", "Sharding", "SliceToDynamic", "TopK", "Unpin",
       "annotate_device_placement"});
  return target.starts_with("xla.sdy.") || std::ranges::find(kTargets, target) != kTargets.end();
}

bool isUsualOrder(std::string_view value, std::string_view element) {
  const bool isUnsigned = element.starts_with('u') || element == "pred";
  if (!isUnsigned && !element.starts_with('s')) return value == "FLOAT" || value.starts_with("PARTIAL");
  return value == "TOTALORDER" || value == (isUnsigned ? "UNSIGNED" : "SIGNED");
}

bool hadGroupMode(std::string_view opcode) { return opcode.starts_with("all-reduce") || opcode == "reduce-scatter"; }

std::string calleeRole(std::string_view opcode, std::size_t place) {
  if (opcode == "conditional") return "branch " + std::to_string(place);
  const Roles* found = findByName<kRoles>(opcode);
  const Roles roles = found == nullptr ? Roles{"to_apply"} : *found;
  if (place < roles.size() && !roles[place].empty()) return std::string(roles[place]);
  return "callee " + std::to_string(place);
}

std::pair<Binding, std::uint32_t> bindingOf(std::string_view opcode, std::size_t place) {
  if (opcode == "conditional") return {Binding::kBranch, place + 1};
  if (opcode == "while") return {place == 0 ? Binding::kLoopBody : Binding::kLoopCondition, 0};
  const bool isCall = opcode == "call" || opcode == "fusion" || opcode == "async-start";
  return {isCall ? Binding::kCall : Binding::kOpaque, 0};
}

Law lawOfComparison(std::string_view direction) {
  static constexpr auto kOrderings = std::to_array<NameRow<Law>>(
      {{"LT", Law::kLess}, {"LE", Law::kLessOrEqual}, {"GT", Law::kGreater}, {"GE", Law::kGreaterOrEqual}});
  const Law* found = findByName<kOrderings>(direction);
  return found == nullptr ? Law::kNothing : *found;
}

bool isSpelling(const Node& node, std::string_view key) {
  if (node.law == Law::kBroadcast || node.law == Law::kTranspose) return key == "dimensions";
  if (node.law == Law::kDynamicSlice) return key == "dynamic_slice_sizes";
  if (node.law == Law::kSlice) return key == "slice";
  return isOrdering(node.law) && key == "direction";
}

bool fixesNumbers(const Attribute& attribute, const Type& type) {
  if (attribute.facet == Facet::kSharding) return type.isTuple;
  if (attribute.facet != Facet::kMeaning) return false;
  return attribute.key == "output_to_operand_aliasing" || attribute.key == "is_composite" ||
         attribute.key == "is_host_transfer" || attribute.value == "kCustom";
}

}  // namespace opdiff::hlo
