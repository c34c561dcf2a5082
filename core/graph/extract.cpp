#include "core/graph/extract.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/graph/exported_names.h"
#include "core/graph/module_builder.h"

namespace opdiff {
namespace {

// In their order in the module.
std::vector<GraphId> graphsReachedFrom(const Module& module, GraphId top) {
  std::vector<bool> isReached(module.graphs().size());
  isReached[top] = true;
  std::vector<GraphId> reached{top};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const NodeId node : module.graph(reached[i]).nodes) {
      for (const Callee& callee : module.callees(node)) {
        if (!isReached[callee.graph]) reached.push_back(callee.graph);
        isReached[callee.graph] = true;
      }
    }
  }
  std::ranges::sort(reached);
  return reached;
}

// What the file calls a module or a function is no part of it, or two methods could never be equal.
void dropFileNames(Graph& graph, bool isWholeModule) {
  if (!isWholeModule) graph.exportedNames.clear();
  std::erase_if(graph.attributes, [&](const Attribute& attribute) {
    return (!isWholeModule && attribute.key == kExportedAs) ||
           std::ranges::count(kModuleNameKeys, attribute.key.view()) > 0;
  });
}

// What a function captures decides its result, and the node that holds it is left behind. `node` is the parameter's
// copy.
void bindCapture(const Module& module, NodeId parameter, ModuleBuilder& builder, NodeId node) {
  const NodeId captured = module.node(parameter).captured;
  bool hasValue = false;
  for (Attribute attribute : captured == kNone ? std::span<const Attribute>() : module.attributes(captured)) {
    if (attribute.facet != Facet::kConstant && attribute.tensor == kNone && !attribute.isWithheld()) continue;
    attribute.facet = Facet::kConstant;
    builder.addAttribute(node, attribute);
    hasValue = true;
  }
  const auto types = module.types(parameter);
  if (hasValue || types.size() != 1 || types.front()->element != "resource") return;
  if (captured == kNone || module.node(captured).external == External::kCapture) {
    builder.node(node).external = External::kCapture;
    return;
  }
  const Gap elsewhere{"table", "it is filled outside the function that was picked; compare the whole models"};
  builder.addAttribute(node,
                       {.key = builder.intern("value"), .facet = Facet::kConstant, .gap = builder.gap(elsewhere)});
}

}  // namespace

Module extractModule(const Module& module, GraphId top) {
  const std::vector<GraphId> kept = graphsReachedFrom(module, top);
  ModuleBuilder builder(module.copy(), {.only = kept});
  const Graph& old = module.graph(top);
  for (GraphId id = 0; id < kept.size(); ++id) {
    dropFileNames(builder.graph(id), old.kind == GraphKind::kTopLevel);
    if (old.embedded) builder.graph(id).embedded = false;
    if (kept[id] != top) continue;
    builder.setEntry(id);
    Graph& entry = builder.graph(id);
    entry.kind = GraphKind::kTopLevel;
    entry.shorthand = {};
    for (std::size_t i = 0; i < old.parameters.size(); ++i)
      bindCapture(module, old.parameters[i], builder, entry.parameters[i]);
  }
  return std::move(builder).finish();
}

}  // namespace opdiff
