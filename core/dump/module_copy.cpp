#include "core/dump/module_copy.h"

#include <string>
#include <utility>

namespace opdiff {

std::shared_ptr<const Module> editedCopy(std::shared_ptr<const Module> original, const ModuleEdit& edit) {
  const Module& module = *original;
  ModuleBuilder builder(module.family(), std::string(module.format()));
  const auto carried = [&](NodeId node, Attribute attribute) {
    if (attribute.tensor != kNone) attribute.tensor = builder.addTensor(module.tensor(attribute.tensor));
    if (!attribute.isWithheld()) return attribute;
    const Gap& gap = module.gap(attribute.gap);
    attribute.gap = builder.gap(gap);
    if (edit.onWithheld) edit.onWithheld(builder, node, gap, attribute);
    return attribute;
  };
  for (Graph graph : module.graphs()) {
    graph.nodes.clear();
    graph.parameters.clear();
    for (Attribute& attribute : graph.attributes) attribute = carried(kNone, attribute);
    builder.addGraph(std::move(graph));
  }
  builder.setEntry(module.entry());
  builder.reserve(module.nodes().size());
  for (const Node& node : module.nodes()) {
    const NodeId id = builder.addNode(node);
    for (const Type* type : module.types(id)) builder.addType(id, type);
    for (const Attribute& attribute : module.attributes(id)) builder.addAttribute(id, carried(id, attribute));
    for (const Callee& callee : module.callees(id)) builder.addCallee(id, callee);
    for (const Edge& edge : module.dataInputs(id)) builder.addInput(id, edge.producer, edge.port, edge.portName);
    for (const Edge& edge : module.controlInputs(id)) builder.addControlInput(id, edge.producer);
  }
  for (const std::string& warning : module.warnings()) builder.warn(warning);
  for (const GapId lost : module.lostParts()) builder.addLostPart(module.gap(lost));
  if (edit.atEnd) edit.atEnd(builder);
  // The copy points to the original's symbols and types.
  const auto both = std::make_shared<const std::pair<std::shared_ptr<const Module>, Module>>(
      std::move(original), std::move(builder).finish());
  return {both, &both->second};
}

}  // namespace opdiff
