#include "core/graph/wrappers.h"

#include <algorithm>

namespace opdiff {
namespace {

// These also end the walks in a file whose wrappers form a cycle.
constexpr int kMostWrappersInRow = 8;
constexpr int kMostStepsOfScale = 2;
constexpr int kMostBitsOfNarrowFloat = 16;

bool bringsScale(const Module& module, const Edge& edge) {
  if (edge.isControl()) return false;
  if (edge.slot > 0 && isWrapper(module, edge.consumer)) return true;
  const FloatForm form = floatFormOf(module, edge.consumer);
  return !form.op.empty() && std::ranges::count(form.slots, edge.slot) == 0;
}

bool leadsOnlyToScales(const Module& module, NodeId node, int steps) {
  const std::span<const EdgeId> outputs = module.outputs(node);
  return !outputs.empty() && std::ranges::all_of(outputs, [&](EdgeId id) {
    const Edge& edge = module.edge(id);
    // A step is a product of scales. What a scale is worked out from, such as a layer's input, is none itself.
    return bringsScale(module, edge) || (steps > 0 && module.node(edge.consumer).law == Law::kProduct &&
                                         leadsOnlyToScales(module, edge.consumer, steps - 1));
  });
}

}  // namespace

ValueRef unwrapped(const Module& module, ValueRef value) {
  for (int step = 0; step < kMostWrappersInRow && value.port == 0 && isWrapper(module, value.node); ++step)
    value = module.dataInputs(value.node).front().source();
  return value;
}

std::vector<const Edge*> plainInputsOf(const Module& module, NodeId node) {
  const std::span<const Edge> inputs = module.dataInputs(node);
  const FloatForm form = floatFormOf(module, node);
  std::vector<const Edge*> plain;
  for (const std::int32_t slot : form.slots) {
    if (slot < std::ssize(inputs)) plain.push_back(&inputs[slot]);
  }
  if (!form.op.empty()) return plain;
  for (const Edge& edge : isWrapper(module, node) ? inputs.first(1) : inputs) plain.push_back(&edge);
  return plain;
}

std::vector<NodeId> plainUsersOf(const Module& module, NodeId node) {
  std::vector<NodeId> users;
  std::vector<std::pair<NodeId, int>> pending{{node, 0}};
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const auto [from, depth] = pending[next];
    for (const EdgeId id : module.outputs(from)) {
      const Edge& edge = module.edge(id);
      if (edge.isControl() || (depth > 0 && edge.port != 0) || bringsScale(module, edge)) continue;
      if (!isWrapper(module, edge.consumer)) {
        users.push_back(edge.consumer);
      } else if (depth < kMostWrappersInRow) {
        pending.emplace_back(edge.consumer, depth + 1);
      }
    }
  }
  return users;
}

std::string_view plainOpOf(const Module& module, NodeId node) {
  const std::string_view op = floatFormOf(module, node).op;
  return op.empty() ? module.node(node).op.view() : op;
}

bool isScale(const Module& module, NodeId node) {
  return module.family().quantisation != nullptr && leadsOnlyToScales(module, node, kMostStepsOfScale);
}

QuantisationSigns quantisationSignsOf(const Module& module) {
  QuantisationSigns signs;
  if (module.family().quantisation == nullptr) return signs;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    if (module.node(id).opClass != OpClass::kConstant) {
      const Wrapper wrapper = wrapperOf(module, id);
      signs.integerOps += wrapper == Wrapper::kNone ? !floatFormOf(module, id).op.empty() : wrapper != Wrapper::kCast;
      continue;
    }
    const Type* type = module.typeOf({id});
    if (type == nullptr || type->dimensions.view().find(',') == std::string_view::npos) continue;
    const ElementType* element = findElementType(type->element.view());
    signs.integerWeights += type->quantisation != nullptr;
    signs.hasNarrowWeights |=
        element != nullptr && element->kind == ElementType::Kind::kFloat && element->bits <= kMostBitsOfNarrowFloat;
  }
  return signs;
}

}  // namespace opdiff
