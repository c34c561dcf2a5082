#include "core/view/outline/inputs.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "core/graph/authored_name.h"
#include "core/graph/cost_rules.h"
#include "core/graph/element_type.h"
#include "core/graph/interface.h"

namespace opdiff {
namespace {

// So few parameters are all worth showing.
constexpr std::size_t kMostParametersWithoutWeights = 3;
// So few without names may all be data, as attention's queries, keys, values and mask, unless one is a bias.
constexpr std::size_t kMostArgumentsOfData = 6;
constexpr std::size_t kMostInputsGuessed = 8;
constexpr std::size_t kMostOpsOfUpdate = 12;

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

std::ptrdiff_t rankOfArgument(const Module& module, NodeId id) {
  const Type* type = module.typeOf({id});
  if (type == nullptr || !type->isShaped() || type->dimensions == "[]") return 0;
  return std::ranges::count(type->dimensions.view(), ',') + 1;
}

Symbol shapeOfValue(const Module& module, ValueRef value) {
  const Type* type = module.typeOf(value);
  if (type != nullptr && value.member >= 0 && value.member < std::ssize(type->members))
    type = type->members[value.member];
  return type == nullptr ? Symbol() : type->shape;
}

// Adds the arguments that a few light ops make this result of.
void addOldValuesOf(const Flow& flow, ValueRef result, absl::flat_hash_set<NodeId>& updated) {
  const Symbol shape = shapeOfValue(flow.module, result);
  std::vector waiting{result.node};
  for (std::size_t next = 0; next < std::min(waiting.size(), kMostOpsOfUpdate); ++next) {
    if (flow.isWeighty(waiting[next])) continue;
    for (const Edge& edge : flow.module.dataInputs(waiting[next])) {
      if (shapeOfValue(flow.module, edge.source()) != shape) continue;
      waiting.push_back(edge.producer);
      if (isArgument(flow.module, edge.producer)) updated.insert(edge.producer);
    }
  }
}

// The arguments that a training step hands back in a new state. Empty for another program.
absl::flat_hash_set<NodeId> trainedArgumentsOf(const Flow& flow) {
  const Module& module = flow.module;
  absl::flat_hash_set<NodeId> trained;
  absl::flat_hash_map<Symbol, std::int64_t> unclaimed;
  for (const ValueRef& result : module.results(module.entry())) {
    if (result.node == kNone) continue;
    addOldValuesOf(flow, result, trained);
    ++unclaimed[shapeOfValue(module, result)];
  }
  bool hasGradients = false;
  for (ScopeId id = 1; id < module.scopes().size() && !hasGradients; ++id)
    hasGradients = marksBackward(module.scopes()[id].name);
  // One such result may be a residual connection.
  const bool isUnnamedStep =
      module.scopes().size() == 1 && trained.size() > 1 &&
      std::ranges::any_of(flow.orders[module.entry()], [&](NodeId id) { return flow.isWeighty(id); });
  if (hasGradients ? trained.empty() && donationsOf(module).empty() : !isUnnamedStep) return {};
  // Where each argument of a shape has a result, it does not matter how that was computed.
  const std::vector<NodeId>& arguments = module.graph(module.entry()).parameters;
  for (const NodeId id : arguments) --unclaimed[shapeOfValue(module, {id})];
  for (const NodeId id : arguments) {
    if (unclaimed[shapeOfValue(module, {id})] >= 0) trained.insert(id);
  }
  return trained;
}

// A batch is often one tree, with its masks and weights beside its indices.
std::vector<NodeId> withTheirTree(const Module& module, std::vector<NodeId> indices, std::span<const NodeId> fed) {
  const auto treeOf = [&](NodeId id) { return argumentTreeOf(givenNameOf(module, id)); };
  std::vector<NodeId> leaves;
  std::ranges::copy_if(fed, std::back_inserter(leaves), [&](NodeId id) {
    return std::ranges::any_of(
        indices, [&](NodeId index) { return index == id || (!treeOf(id).empty() && treeOf(id) == treeOf(index)); });
  });
  return leaves.size() <= kMostInputsGuessed && leaves.size() < fed.size() ? std::move(leaves) : std::move(indices);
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

std::string_view leadingSizeOf(const Module& module, NodeId id) {
  const Type* type = module.typeOf({id});
  const std::string_view sizes = type == nullptr ? "" : type->dimensions.view();
  return sizes.substr(0, sizes.find_first_of(",]"));
}

std::vector<NodeId> inputsOf(const Flow& flow) {
  const Module& module = flow.module;
  std::vector<NodeId> fed;
  std::ranges::copy_if(module.graph(module.entry()).nodes, std::back_inserter(fed),
                       [&](NodeId id) { return !flow.isStep(id) && isFed(module, id); });
  // Where people name the nodes, the weights are variables.
  if (module.family().names == NameTrust::kStable) return fed;
  const std::size_t all = fed.size();
  const absl::flat_hash_set<NodeId> trained = trainedArgumentsOf(flow);
  std::erase_if(fed, [&](NodeId id) { return trained.contains(id) || isNamedAsWeight(module, id); });
  if (all <= kMostParametersWithoutWeights || fed.size() <= 1) return fed;
  std::vector<NodeId> named;
  for (const NodeId id : fed) {
    if (named.size() <= kMostInputsGuessed && hasPlainName(module, id)) named.push_back(id);
  }
  if (!named.empty() && named.size() <= kMostInputsGuessed) return named;
  std::vector<NodeId> indices;
  std::ranges::copy_if(fed, std::back_inserter(indices), [&](NodeId id) { return holdsIndices(module, id); });
  const NodeId source = sourceOfFirstLayer(flow);
  const bool isSourceFed = std::ranges::count(fed, source) > 0;
  // Images come with their labels, where a table comes with the indices into it.
  if (!indices.empty() && isSourceFed && !holdsIndices(module, source) &&
      leadingSizeOf(module, source) == leadingSizeOf(module, indices.front()))
    indices.push_back(source);
  if (!indices.empty() && indices.size() <= kMostInputsGuessed) return withTheirTree(module, std::move(indices), fed);
  const auto isBias = [&](NodeId id) { return rankOfArgument(module, id) == 1; };
  if (fed.size() <= kMostArgumentsOfData && (fed.size() < all || std::ranges::none_of(fed, isBias))) return fed;
  return isSourceFed ? std::vector{source} : std::vector<NodeId>();
}

}  // namespace opdiff
