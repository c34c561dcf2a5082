#include "core/read/mlir/effects.h"

#include <algorithm>

namespace opdiff::mlir {
namespace {

bool isToken(const Value* value) {
  const IrType* type = value->definition().type;
  return type != nullptr && type->element == "token";
}

bool isReference(const Value* value) {
  const IrType* type = value->definition().type;
  return type != nullptr && type->isReference;
}

}  // namespace

void Effects::examine(NodeId node, const Operation& operation) {
  const OpName& op = *operation.name;
  Effect& effect = builder_.node(node).effect;
  const bool isOpen = op.mayFollowReferences && !op.traits.effect && op.traits.opClass != OpClass::kCall;
  if (isOpen && std::ranges::any_of(operation.operands, isReference)) effect = Effect::kWrites;
  if (op.isHlo && std::ranges::any_of(operation.operands, isToken)) effect = Effect::kPure;
  if (effect != Effect::kPure) pending_.push_back(node);
  if (op.isDataflow) exempt(node);
}

void Effects::finish() {
  if (pending_.empty()) return;
  std::ranges::sort(calls_);
  std::vector<Effect> ofGraphs(builder_.graphCount(), Effect::kPure);
  while (!pending_.empty()) {
    const Node node = builder_.node(pending_.back());
    pending_.pop_back();
    if (node.effect <= ofGraphs[node.graph]) continue;
    ofGraphs[node.graph] = node.effect;
    for (const auto& [callee, caller] :
         std::ranges::equal_range(calls_, node.graph, {}, &std::pair<GraphId, NodeId>::first)) {
      Effect& effect = builder_.node(caller).effect;
      effect = std::max(effect, node.effect);
      pending_.push_back(caller);
    }
  }
  for (const NodeId node : exempt_) builder_.node(node).effect = Effect::kPure;
}

}  // namespace opdiff::mlir
