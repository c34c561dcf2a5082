#include "core/read/hlo/custom_calls.h"

#include <string>

#include "core/read/hlo/opcodes.h"
#include "core/read/hlo/scanner.h"

namespace opdiff::hlo {
namespace {

bool mayBeAddress(std::string_view text) { return parseInteger(text).value_or(0) >= std::int64_t{1} << 32; }

}  // namespace

Attribute CustomCalls::adopt(NodeId node, Attribute attribute) {
  Node& call = builder_.node(node);
  hasBackendConfigs_ |= attribute.facet == Facet::kBackendConfig;
  if (!call.op.view().starts_with("custom-call")) return attribute;
  if (attribute.key == "custom_call_target") {
    calls_.push_back(node);
    if (isCallback(attribute.value.view())) call.external = External::kCallback;
  } else if (attribute.key == "custom_call_has_side_effect") {
    withEffects_.push_back(node);
  } else if (attribute.facet == Facet::kBackendConfig && callsPython(call.detail.view()) &&
             mayBeAddress(attribute.value.view())) {
    Symbol& number = addresses_[attribute.value];
    if (number.empty()) number = builder_.intern("address of callback " + std::to_string(addresses_.size()));
    attribute.value = number;
  }
  return attribute;
}

bool CustomCalls::hold(NodeId node, const Attribute& literal) {
  if (!mayBeAddress(literal.value.view())) return false;
  literals_.emplace_back(node, literal);
  return true;
}

void CustomCalls::endModule(Form form) {
  for (auto& [node, literal] : literals_) {
    if (const auto found = addresses_.find(literal.value); found != addresses_.end()) {
      literal.value = found->second;
      if (builder_.node(node).opClass == OpClass::kConstant) builder_.node(node).detail = found->second;
    }
    builder_.addAttribute(node, literal);
  }
  for (const NodeId node : withEffects_) {
    if (!isBuiltIn(builder_.node(node).detail.view())) builder_.node(node).effect = Effect::kWrites;
  }
  // Some short text has them all, and some has none.
  if (form == Form::kShortText && !hasBackendConfigs_) {
    const Gap dropped{"backend_config",
                      "short HLO text can leave out a custom call's; compare the long text, which a dump holds by "
                      "default, or a proto"};
    for (const NodeId node : calls_) {
      if (isBuiltIn(builder_.node(node).detail.view())) continue;
      builder_.addAttribute(
          node,
          {.key = builder_.intern("backend_config"), .facet = Facet::kBackendConfig, .gap = builder_.gap(dropped)});
    }
  }
  calls_.clear();
  withEffects_.clear();
  addresses_.clear();
  literals_.clear();
  hasBackendConfigs_ = false;
}

}  // namespace opdiff::hlo
