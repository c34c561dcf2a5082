#include "core/read/hlo/opcodes.h"

#include <algorithm>
#include <array>

namespace opdiff::hlo {
namespace {

struct Opcode {
  std::string_view name;
  OpcodeTraits traits;
};

constexpr OpcodeTraits kCommutative{.commutative = true};
constexpr OpcodeTraits kHeavy{.heavy = true};
constexpr OpcodeTraits kEffectful{.hasEffect = true};
constexpr OpcodeTraits kTransfer{.opClass = OpClass::kCollective, .heavy = true, .hasEffect = true};
constexpr OpcodeTraits kCollective{.opClass = OpClass::kCollective, .heavy = true};

constexpr auto kOpcodes = std::to_array<Opcode>({
    {"parameter", {.opClass = OpClass::kParameter, .ownsBuffer = false}},
    {"tuple", {.opClass = OpClass::kTuple, .ownsBuffer = false}},
    {"get-tuple-element", {.opClass = OpClass::kElement, .ownsBuffer = false}},
    {"bitcast", {.opClass = OpClass::kAdapter, .ownsBuffer = false}},
    {"broadcast", {OpClass::kAdapter}},
    {"reshape", {OpClass::kAdapter}},
    {"constant", {OpClass::kConstant}},
    {"copy", {OpClass::kCopy}},
    {"copy-start", {OpClass::kCopy}},
    {"copy-done", {OpClass::kCopy}},
    {"fusion", {OpClass::kFusion}},
    {"call", {OpClass::kCall}},
    {"add", kCommutative},
    {"and", kCommutative},
    {"maximum", kCommutative},
    {"minimum", kCommutative},
    {"multiply", kCommutative},
    {"or", kCommutative},
    {"xor", kCommutative},
    {"convolution", kHeavy},
    {"custom-call", {.heavy = true, .needsDetail = true}},
    {"dot", kHeavy},
    {"dynamic-update-slice", kHeavy},
    {"gather", kHeavy},
    {"reduce", kHeavy},
    {"reduce-window", kHeavy},
    {"scatter", kHeavy},
    {"sort", kHeavy},
    {"infeed", kEffectful},
    {"outfeed", kEffectful},
    {"rng", kEffectful},
    {"rng-get-and-update-state", kEffectful},
    {"recv", kTransfer},
    {"send", kTransfer},
});

// Each also stands for its -start, -update and -done.
constexpr auto kCollectivePrefixes = std::to_array<std::string_view>(
    {"all-gather", "all-reduce", "all-to-all", "collective-", "ragged-all-to-all", "reduce-scatter", "send", "recv"});

struct Roles {
  std::string_view opcode;
  std::array<std::string_view, 2> byPlace;
};

constexpr auto kRoles = std::to_array<Roles>({
    {"fusion", {"calls"}},
    {"while", {"body", "condition"}},
    {"select-and-scatter", {"select", "scatter"}},
    {"async-start", {"calls"}},
    {"custom-call", {}},
});

}  // namespace

OpcodeTraits traitsOf(std::string_view opcode) {
  if (const auto* found = std::ranges::find(kOpcodes, opcode, &Opcode::name); found != kOpcodes.end()) {
    return found->traits;
  }
  const bool collective =
      std::ranges::any_of(kCollectivePrefixes, [&](auto start) { return opcode.starts_with(start); });
  return collective ? kCollective : OpcodeTraits();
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
  if (!isUnsigned && !element.starts_with('s')) return value == "FLOAT" || value == "PARTIAL";
  return value == "TOTAL" || value == (isUnsigned ? "UNSIGNED" : "SIGNED");
}

std::string calleeRole(std::string_view opcode, std::size_t place) {
  if (opcode == "conditional") return "branch " + std::to_string(place);
  const auto* found = std::ranges::find(kRoles, opcode, &Roles::opcode);
  const Roles roles = found == kRoles.end() ? Roles{opcode, {"to_apply"}} : *found;
  if (place < roles.byPlace.size() && !roles.byPlace[place].empty()) return std::string(roles.byPlace[place]);
  return "callee " + std::to_string(place);
}

}  // namespace opdiff::hlo
