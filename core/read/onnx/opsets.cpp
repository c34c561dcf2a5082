#include "core/read/onnx/opsets.h"

namespace opdiff::onnx {

std::string qualifiedName(std::string_view domain, std::string_view name) {
  return std::string(domain).append(domain.empty() ? "" : ".").append(name);
}

Opsets::Opsets(const List<OperatorSetIdProto>& imports, const Opsets* model, Draft& draft)
    : draft_(draft), model_(model) {
  // As in ONNX's checker and ONNX Runtime, the last import of a domain counts.
  for (const OperatorSetIdProto& entry : imports) imported_[domainOf(entry.domain())] = entry.version();
  // The first two versions of the format had no imports.
  if (model == nullptr && imports.empty() && draft.irVersion > 0 && draft.irVersion < 3) imported_[""] = 1;
}

std::int64_t Opsets::versionOf(std::string_view domain) const {
  const auto found = imported_.find(domain);
  if (found != imported_.end()) return found->second;
  return model_ == nullptr ? 0 : model_->versionOf(domain);
}

const Op& Opsets::opOf(const NodeProto& node) {
  const auto [found, isNew] = ops_.try_emplace(OpKey(domainOf(node.domain()), node.op_type(), node.overload()));
  if (isNew) found->second = makeOp(found->first);
  return found->second;
}

Op Opsets::makeOp(const OpKey& key) {
  const auto& [domain, type, overload] = key;
  Op op{.name = draft_.builder.intern(qualifiedName(domain, type))};
  if (const auto function = draft_.functions.find(key); function != draft_.functions.end()) {
    op.traits = {.opClass = OpClass::kCall, .purity = Purity::kTotal, .ownsBuffer = false};
    op.function = function->second.graph;
    op.defaults = function->second.defaults;
  } else {
    const std::int64_t version = used_[domain] = versionOf(domain);
    // A dot in its type would pass for another domain's op.
    if (overload.empty() && type.find('.') == std::string_view::npos) op.schema = findSchema(op.name.view(), version);
    if (!op.schema) return op;
    op.traits = traitsOf(op.name.view(), version);
    for (const DefaultValue& fallback : op.schema->defaults) {
      if (fallback.kind == DefaultValue::Kind::kFixed)
        op.defaults.push_back(draft_.builder.attribute(fallback.key, fallback.text));
    }
  }
  // One that is withheld would pass for equal to any other.
  for (Attribute& fallback : op.defaults) fallback.isDefault = fallback.isKnown();
  return op;
}

}  // namespace opdiff::onnx
