#include "core/view/outline/inputs.h"

#include <algorithm>

#include "core/graph/element_type.h"
#include "core/graph/interface.h"

namespace opdiff {
namespace {

// So few parameters are all worth showing.
constexpr std::size_t kMostParametersWithoutWeights = 3;
constexpr std::size_t kMostInputsGuessed = 8;

bool isFed(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  return node.opClass == OpClass::kParameter && node.captured == kNone && node.external == External::kNothing &&
         module.dataInputs(id).empty();
}

// Weights come in trees, as "params['dense']" or "state.mu".
bool hasPlainName(const Module& module, NodeId id) {
  // An identifier has lost the brackets.
  const Attribute* name = module.findAttribute(id, "interface.name");
  return name != nullptr && argumentTreeOf(name->value.view()) == name->value.view();
}

bool holdsIndices(const Module& module, NodeId id) {
  const Type* type = module.typeOf({id});
  const ElementType* element = type != nullptr && type->isShaped() ? findElementType(type->element.view()) : nullptr;
  return element != nullptr && element->kind == ElementType::Kind::kSigned && type->dimensions != "[]";
}

// Data enters an op by its first operand.
NodeId sourceOfFirstLayer(const Flow& flow) {
  const std::vector<NodeId>& order = flow.orders[flow.module.entry()];
  const auto first = std::ranges::find_if(order, [&](NodeId id) { return flow.isWeighty(id); });
  NodeId node = first == order.end() ? order.back() : *first;
  for (std::size_t steps = 0; steps < order.size() && !flow.module.dataInputs(node).empty(); ++steps)
    node = flow.module.dataInputs(node).front().producer;
  return node;
}

}  // namespace

std::vector<NodeId> inputsOf(const Flow& flow) {
  const Module& module = flow.module;
  std::vector<NodeId> fed;
  std::ranges::copy_if(module.graph(module.entry()).nodes, std::back_inserter(fed),
                       [&](NodeId id) { return !flow.isStep(id) && isFed(module, id); });
  // Where people name the nodes, the weights are variables.
  if (fed.size() <= kMostParametersWithoutWeights || module.family().names == NameTrust::kStable) return fed;
  std::vector<NodeId> named;
  for (const NodeId id : fed) {
    if (named.size() <= kMostInputsGuessed && hasPlainName(module, id)) named.push_back(id);
  }
  if (!named.empty() && named.size() <= kMostInputsGuessed) return named;
  std::vector<NodeId> indices;
  std::ranges::copy_if(fed, std::back_inserter(indices), [&](NodeId id) { return holdsIndices(module, id); });
  if (!indices.empty() && indices.size() <= kMostInputsGuessed) return indices;
  const NodeId source = sourceOfFirstLayer(flow);
  return isFed(module, source) ? std::vector{source} : std::vector<NodeId>();
}

}  // namespace opdiff
