#include "core/view/inspect/node_text.h"

#include "core/base/text.h"

namespace opdiff {
namespace {

// How an edge's consumer names it: "a", "split:1", "^check".
std::string inputText(const Module& module, const Edge& edge) {
  const std::string name = module.node(edge.producer).name.str();
  if (edge.isControl()) return "^" + name;
  if (!edge.portName.empty()) return name + ":" + edge.portName.str();
  return edge.port > 0 ? name + ":" + std::to_string(edge.port) : name;
}

}  // namespace

std::string nodeText(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  std::string text = node.name.str() + " = ";
  for (const Type* type : module.types(id)) text.append(type->text.view()).append(" ");
  text.append(node.op.view()).append("(");
  const char* separator = "";
  for (const Edge& edge : module.inputs(id)) text += std::exchange(separator, ", ") + inputText(module, edge);
  text += ")";
  if (!node.device.empty()) text.append(", device=").append(node.device.view());
  for (const Attribute& attribute : module.attributes(id)) {
    if (!attribute.isDefault) text.append(", ").append(attribute.key.view()).append("=").append(attribute.value.view());
  }
  for (const Callee& callee : module.callees(id)) {
    text.append(", ").append(callee.role.view()).append("=@").append(module.graph(callee.graph).name.view());
  }
  return printable(text);
}

}  // namespace opdiff
