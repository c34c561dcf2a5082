#include "core/read/tensorflow/restores.h"

#include <absl/container/flat_hash_set.h>

#include <string_view>

#include "core/read/tensorflow/op_traits.h"

namespace opdiff::tf {
namespace {

// A saver puts an identity or two on the way, and at most a call.
constexpr int kMostSteps = 8;

NodeId operand(const Module& module, NodeId node, std::size_t slot) {
  const std::span<const Edge> inputs = module.dataInputs(node);
  return slot < inputs.size() ? inputs[slot].producer : kNone;
}

// The edge from a RestoreV2 that brings an assignment its value. Null if there is none.
const Edge* restoredValue(const Module& module, NodeId assignment) {
  std::span<const Edge> inputs = module.dataInputs(assignment);
  const Edge* edge = inputs.size() == 2 ? &inputs[1] : nullptr;
  for (int step = 0; step < kMostSteps && edge != nullptr; ++step) {
    const Symbol op = module.node(edge->producer).op;
    if (op == "RestoreV2") return edge;
    inputs = module.dataInputs(edge->producer);
    edge = op == "Identity" && !inputs.empty() ? inputs.data() : nullptr;
  }
  return nullptr;
}

}  // namespace

NodeId variableBehind(const Module& module, NodeId user, std::size_t slot, GraphId top) {
  NodeId id = operand(module, user, slot);
  for (int step = 0; step < kMostSteps && id != kNone; ++step) {
    const Node& node = module.node(id);
    if (node.graph == top && isVariable(node.op.view())) return id;
    if (node.op == "Identity" || node.op == "ReadVariableOp") {
      id = operand(module, id, 0);
    } else {
      const std::span<const NodeId> callers = module.callers(node.graph);
      id = node.opClass == OpClass::kParameter && callers.size() == 1 ? operandFor(module, callers[0], id) : kNone;
    }
  }
  return kNone;
}

const std::vector<std::string>& listedStrings(const Module& module, const MetaGraph& metaGraph, NodeId list) {
  static const std::vector<std::string> kNoStrings;
  if (list == kNone) return kNoStrings;
  const GraphId graph = module.node(list).graph;
  const std::string_view function = graph == metaGraph.top ? "" : nameInLibrary(module.graph(graph));
  const auto found = metaGraph.saverLists.find({std::string(function), module.node(list).name.str()});
  return found == metaGraph.saverLists.end() ? kNoStrings : found->second;
}

const std::vector<std::string>& listedStrings(const Module& module, const MetaGraph& metaGraph, NodeId user,
                                              std::size_t slot) {
  return listedStrings(module, metaGraph, operand(module, user, slot));
}

NodeId operandFor(const Module& module, NodeId caller, NodeId parameter) {
  const std::string_view op = module.node(caller).op.view();
  // A branch's first operand chooses.
  const bool branches = op == "If" || op == "StatelessIf" || op == "Case" || op == "StatelessCase";
  if (!branches && op != "While" && op != "StatelessWhile" && module.node(caller).opClass != OpClass::kCall)
    return kNone;
  const Node& node = module.node(parameter);
  const std::size_t first = branches ? 1 : 0;
  if (node.position < 0 || module.dataInputs(caller).size() != first + module.graph(node.graph).parameters.size())
    return kNone;
  return operand(module, caller, first + node.position);
}

Restores findRestores(const Module& module, const MetaGraph& metaGraph) {
  const auto keysOf = [&](NodeId restore) -> auto& { return listedStrings(module, metaGraph, restore, 1); };
  Restores restores;
  absl::flat_hash_set<const void*> listed;
  // A graph may have several savers. The first names a variable.
  absl::flat_hash_set<NodeId> named;
  for (GraphId graph = metaGraph.top; graph < metaGraph.end; ++graph) {
    for (const NodeId id : module.graph(graph).nodes) {
      const Symbol op = module.node(id).op;
      if (op == "RestoreV2" && listed.insert(&keysOf(id)).second) {
        for (const std::string& key : keysOf(id)) restores.try_emplace(key);
      }
      const Edge* value = op == "AssignVariableOp" || op == "Assign" ? restoredValue(module, id) : nullptr;
      if (value == nullptr) continue;
      const std::vector<std::string>& keys = keysOf(value->producer);
      const NodeId variable = variableBehind(module, id, 0, metaGraph.top);
      if (variable == kNone || value->port < 0 || value->port >= std::ssize(keys)) continue;
      if (named.insert(variable).second) restores[keys[value->port]].push_back(variable);
    }
  }
  return restores;
}

}  // namespace opdiff::tf
