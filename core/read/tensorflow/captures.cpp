// The object graph says what an exported function captures. Any other function gets it from its callers, if all agree.
#include "core/read/tensorflow/captures.h"

#include <algorithm>
#include <utility>

#include "core/base/allowance.h"
#include "core/read/tensorflow/op_traits.h"
#include "core/read/tensorflow/saver.h"

namespace opdiff::tf {
namespace {

using NodesByName = absl::flat_hash_map<std::string_view, NodeId>;

class CaptureFinder {
 public:
  CaptureFinder(const Module& module, const MetaGraph& metaGraph) : module_(module), metaGraph_(metaGraph) {}

  Captures run(const Restores& restores, const NodesByName& nodes) && {
    for (const ObjectGraph::Object& object : objects()) {
      const NodeId node = nodeOf(object, restores, nodes);
      objectNodes_.push_back(node);
      if (node != kNone) captures_.objects.try_emplace(node, &object);
    }
    if (metaGraph_.objects.hasUnorderedVariables()) {
      for (const NodeId node : module_.graph(metaGraph_.top).nodes) preferServedCopies(node);
    }
    for (const GraphId function : callersFirst()) {
      // The order of a checkpoint may be arbitrary, so the saver's parameters go by position.
      if (function != metaGraph_.top && !isSaverFunction(module_.graph(function))) tie(function);
    }
    return std::move(captures_);
  }

 private:
  const std::vector<ObjectGraph::Object>& objects() const { return metaGraph_.objects.objects(); }

  NodeId nodeOf(const ObjectGraph::Object& object, const Restores& restores, const NodesByName& nodes) const {
    if (!object.variableKind.empty()) {
      const auto found = restores.find(object.checkpointKey);
      return found != restores.end() && found->second.size() == 1 ? found->second.front() : kNone;
    }
    const bool isAsset = object.asset >= 0 && object.asset < std::ssize(metaGraph_.assets);
    const auto found = nodes.find(std::string_view(isAsset ? metaGraph_.assets[object.asset].node : object.constant));
    return found == nodes.end() ? kNone : found->second;
  }

  // The parameters that the object graph binds, each with its object's index. The parameter is kNone if it has too few.
  std::vector<std::pair<NodeId, std::size_t>> boundParameters(GraphId id) const {
    const Graph& graph = module_.graph(id);
    const ObjectGraph::Function* function = metaGraph_.objects.find(graph);
    if (function == nullptr) return {};
    Allowance::spend(function->captures.size() * sizeof(std::string));
    std::vector<std::pair<NodeId, std::size_t>> bound;
    std::ptrdiff_t position = std::ssize(graph.parameters) - std::ssize(function->captures);
    for (const std::size_t object : function->captures) {
      bound.emplace_back(position < 0 ? kNone : graph.parameters[position], object);
      ++position;
    }
    return bound;
  }

  void preferServedCopies(NodeId call) {
    if (module_.callees(call).size() != 1) return;
    for (const auto& [parameter, object] : boundParameters(module_.callees(call).front().graph)) {
      if (parameter == kNone || object >= objects().size() || objectNodes_[object] == kNone) continue;
      const NodeId served = operandFor(module_, call, parameter);
      const auto twin = captures_.objects.find(served);
      if (served == objectNodes_[object] || twin == captures_.objects.end() || twin->second == &objects()[object])
        continue;
      // The served copy lies in the unordered list, and so has no path but its own name.
      if (twin->second->path != objects()[object].quotedName) continue;
      twin->second = &objects()[object];
      captures_.spares[std::exchange(objectNodes_[object], served)] = served;
    }
  }

  // Those in a cycle of calls, and below one, come last.
  std::vector<GraphId> callersFirst() const {
    std::vector<std::size_t> waitingFor(metaGraph_.end - metaGraph_.top);
    std::vector<GraphId> order;
    for (GraphId id = metaGraph_.top; id < metaGraph_.end; ++id) {
      waitingFor[id - metaGraph_.top] = module_.callers(id).size();
      if (module_.callers(id).empty()) order.push_back(id);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
      for (const NodeId node : module_.graph(order[next]).nodes) {
        for (const Callee& callee : module_.callees(node)) {
          if (--waitingFor[callee.graph - metaGraph_.top] == 0) order.push_back(callee.graph);
        }
      }
    }
    for (GraphId id = metaGraph_.top; id < metaGraph_.end; ++id) {
      if (waitingFor[id - metaGraph_.top] > 0) order.push_back(id);
    }
    return order;
  }

  NodeId capturedBy(NodeId operand) const {
    if (operand == kNone) return kNone;
    if (const auto found = captures_.tied.find(operand); found != captures_.tied.end()) return found->second;
    const Node& node = module_.node(operand);
    const auto types = module_.types(operand);
    const bool isResource =
        types.size() == 1 && types.front()->element == "resource" && module_.dataInputs(operand).empty();
    return node.graph == metaGraph_.top && (isResource || captures_.objects.contains(operand)) ? operand : kNone;
  }

  NodeId fromCallers(GraphId function, NodeId parameter) const {
    NodeId agreed = kNone;
    for (const NodeId caller : module_.callers(function)) {
      const NodeId captured = capturedBy(operandFor(module_, caller, parameter));
      if (captured == kNone || (agreed != kNone && captured != agreed)) return kNone;
      agreed = captured;
    }
    return agreed;
  }

  void tie(GraphId function) {
    const auto bound = boundParameters(function);
    absl::flat_hash_map<NodeId, NodeId> wanted;
    for (const auto& [parameter, object] : bound) {
      if (object < objects().size() && objectNodes_[object] != kNone) wanted[parameter] = objectNodes_[object];
    }
    absl::flat_hash_map<NodeId, std::vector<NodeId>> parametersOf;
    for (const NodeId parameter : module_.graph(function).parameters) {
      const auto found = wanted.find(parameter);
      parametersOf[found != wanted.end() ? found->second : fromCallers(function, parameter)].push_back(parameter);
    }
    for (const auto& [node, parameters] : parametersOf) {
      if (node != kNone && parameters.size() == 1) captures_.tied[parameters.front()] = node;
    }
    for (const auto& [parameter, object] : bound) {
      if (wanted.contains(parameter) && captures_.tied.contains(parameter)) continue;
      const bool isNamed = object < objects().size() && !objects()[object].path.empty();
      captures_.untied[function].push_back(isNamed ? objects()[object].path : "(unnamed)");
    }
  }

  const Module& module_;
  const MetaGraph& metaGraph_;
  // By object; kNone if it is no node.
  std::vector<NodeId> objectNodes_;
  Captures captures_;
};

}  // namespace

Captures findCaptures(const Module& module, const MetaGraph& metaGraph, const Restores& restores,
                      const NodesByName& nodes) {
  return CaptureFinder(module, metaGraph).run(restores, nodes);
}

}  // namespace opdiff::tf
