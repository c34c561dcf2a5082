#include "core/graph/extract.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/graph/exported_names.h"
#include "core/graph/module_builder.h"

namespace opdiff {
namespace {

std::vector<bool> graphsReachedFrom(const Module& module, GraphId top) {
  std::vector<bool> isReached(module.graphs().size());
  isReached[top] = true;
  std::vector<GraphId> pending{top};
  while (!pending.empty()) {
    const Graph& graph = module.graph(pending.back());
    pending.pop_back();
    for (const NodeId node : graph.nodes) {
      for (const Callee& callee : module.callees(node)) {
        if (!isReached[callee.graph]) pending.push_back(callee.graph);
        isReached[callee.graph] = true;
      }
    }
  }
  return isReached;
}

class Extractor {
 public:
  explicit Extractor(const Module& module)
      : module_(module),
        builder_(module.family(), std::string(module.format())),
        newGraphs_(module.graphs().size(), kNone),
        newNodes_(module.nodes().size(), kNone) {}

  Module run(GraphId top) && {
    const std::vector<bool> isKept = graphsReachedFrom(module_, top);
    for (GraphId id = 0; id < isKept.size(); ++id) {
      if (isKept[id]) copyGraph(id, module_.graph(top));
    }
    for (NodeId id = 0; id < newNodes_.size(); ++id) {
      if (newNodes_[id] != kNone) copyParts(id);
    }
    for (const NodeId id : module_.graph(top).parameters) bindCapture(id);
    for (const GapId lost : module_.lostParts()) builder_.addLostPart(module_.gap(lost));
    Graph& entry = builder_.graph(newGraphs_[top]);
    entry.kind = GraphKind::kTopLevel;
    entry.shorthand = {};
    builder_.setEntry(newGraphs_[top]);
    return std::move(builder_).finish();
  }

 private:
  Symbol copy(Symbol symbol) { return builder_.intern(symbol.view()); }

  Attribute copy(Attribute attribute) {
    attribute.key = copy(attribute.key);
    attribute.value = copy(attribute.value);
    if (attribute.isWithheld()) attribute.gap = builder_.gap(module_.gap(attribute.gap));
    if (attribute.tensor != kNone) attribute.tensor = builder_.addTensor(module_.tensor(attribute.tensor));
    return attribute;
  }

  // Recurses only as deep as tuples nest, which readers limit.
  const Type* copy(const Type* type) {
    if (const auto found = newTypes_.find(type); found != newTypes_.end()) return found->second;
    std::vector<const Type*> members;
    members.reserve(type->members.size());
    for (const Type* member : type->members) members.push_back(copy(member));
    return newTypes_[type] = type->isTuple ? builder_.tupleType(members)
                                           : builder_.arrayType(type->element.view(), type->dimensions.view(),
                                                                type->layout.view(), type->bytes);
  }

  void copyGraph(GraphId id, const Graph& top) {
    const Graph& old = module_.graph(id);
    Graph graph = old;
    for (Symbol* symbol : {&graph.name, &graph.stem, &graph.title, &graph.shorthand}) *symbol = copy(*symbol);
    // What the file calls a function is no part of it, or two methods could never be equal.
    if (top.kind != GraphKind::kTopLevel) {
      std::erase_if(graph.attributes, [](const Attribute& attribute) { return attribute.key.view() == kExportedAs; });
    }
    // Nor is what it calls a module.
    std::erase_if(graph.attributes, [](const Attribute& attribute) {
      return std::ranges::count(kModuleNameKeys, attribute.key.view()) > 0;
    });
    for (Attribute& attribute : graph.attributes) attribute = copy(attribute);
    graph.embedded = old.embedded && !top.embedded;
    graph.nodes.clear();
    graph.parameters.clear();
    newGraphs_[id] = builder_.addGraph(std::move(graph));
    for (const NodeId node : old.nodes) copyNode(node);
    for (NodeId& result : builder_.graph(newGraphs_[id]).results) result = newNodes_[result];
  }

  void copyNode(NodeId id) {
    Node node = module_.node(id);
    for (Symbol* symbol : {&node.name, &node.op, &node.device, &node.detail, &node.identity, &node.origin.scope,
                           &node.origin.location}) {
      *symbol = copy(*symbol);
    }
    node.graph = newGraphs_[node.graph];
    newNodes_[id] = builder_.addNode(node);
  }

  void copyParts(NodeId id) {
    const NodeId node = newNodes_[id];
    if (NodeId& captured = builder_.node(node).captured; captured != kNone) captured = newNodes_[captured];
    for (const Type* type : module_.types(id)) builder_.addType(node, copy(type));
    for (const Attribute& attribute : module_.attributes(id)) builder_.addAttribute(node, copy(attribute));
    for (const Callee& callee : module_.callees(id)) {
      builder_.addCallee(node, {copy(callee.role), newGraphs_[callee.graph]});
    }
    for (const Edge& edge : module_.dataInputs(id)) {
      builder_.addInput(node, newNodes_[edge.producer], edge.port, copy(edge.portName));
    }
    for (const Edge& edge : module_.controlInputs(id)) builder_.addControlInput(node, newNodes_[edge.producer]);
  }

  // What a function captures decides its result, and the node that holds it is left behind.
  void bindCapture(NodeId parameter) {
    const NodeId captured = module_.node(parameter).captured;
    const NodeId node = newNodes_[parameter];
    bool hasValue = false;
    for (const Attribute& attribute : captured == kNone ? std::span<const Attribute>() : module_.attributes(captured)) {
      if (attribute.facet != Facet::kConstant && attribute.tensor == kNone && !attribute.isWithheld()) continue;
      Attribute value = copy(attribute);
      value.facet = Facet::kConstant;
      builder_.addAttribute(node, value);
      hasValue = true;
    }
    const auto types = module_.types(parameter);
    if (hasValue || types.size() != 1 || types.front()->element != "resource") return;
    if (captured == kNone || module_.node(captured).external == External::kCapture) {
      builder_.node(node).external = External::kCapture;
      return;
    }
    const Gap elsewhere{"table", "it is filled outside the function that was picked; compare the whole models"};
    builder_.addAttribute(node,
                          {.key = builder_.intern("value"), .facet = Facet::kConstant, .gap = builder_.gap(elsewhere)});
  }

  const Module& module_;
  ModuleBuilder builder_;
  // By old id; kNone for what is left behind.
  std::vector<GraphId> newGraphs_;
  std::vector<NodeId> newNodes_;
  std::unordered_map<const Type*, const Type*> newTypes_;
};

}  // namespace

Module extractModule(const Module& module, GraphId top) { return Extractor(module).run(top); }

}  // namespace opdiff
