#include "tests/core/read/hlo/hlo_support.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <stdexcept>

#include "core/base/status.h"
#include "core/read/read_file.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

Lines linesOf(std::span<const Attribute> attributes) {
  Lines lines;
  for (const Attribute& attribute : attributes) {
    if (attribute.isDefault) continue;
    lines.push_back(attribute.key.str() + (attribute.isKnown() ? "=" + attribute.value.str() : "?"));
  }
  return lines;
}

}  // namespace

Hlo::Hlo(std::string bytes) {
  auto module = readBytes("m", std::move(bytes));
  if (!module.ok()) throw std::runtime_error(messageOf(module.status()));
  module_ = *std::move(module);
}

Hlo Hlo::file(std::string_view name) { return Hlo(contentsOf(sourcePath("tests/data/hlo") / name)); }

NodeId Hlo::id(std::string_view name) const {
  const auto found = std::ranges::find_if(module_->nodes(), [&](const Node& node) { return node.name == name; });
  if (found == module_->nodes().end()) throw std::runtime_error("no node is named " + std::string(name));
  return static_cast<NodeId>(found - module_->nodes().begin());
}

Lines Hlo::attributes(std::string_view name) const { return linesOf(module_->attributes(id(name))); }

Lines Hlo::inputsOf(NodeId node) const {
  Lines names;
  for (const Edge& edge : module_->inputs(node)) {
    names.push_back((edge.isControl() ? "^" : "") + module_->node(edge.producer).name.str());
  }
  return names;
}

Lines Hlo::calleesOf(NodeId node) const {
  Lines lines;
  for (const Callee& callee : module_->callees(node)) {
    lines.push_back(callee.role.str() + ": " + module_->graph(callee.graph).name.str());
  }
  return lines;
}

Lines Hlo::contents() const {
  Lines lines;
  for (const Graph& graph : module_->graphs()) {
    lines.push_back(absl::StrFormat("%s kind %d root %s", graph.name.view(), static_cast<int>(graph.kind),
                                    module_->node(graph.roots.at(0)).name.view()));
    for (std::size_t place = 0; place < graph.nodes.size(); ++place) {
      const NodeId id = graph.nodes[place];
      const Node& node = module_->node(id);
      lines.push_back(absl::StrFormat(
          "%s/%s %d = %s %s(%s) [%s] [%s] %s %s", graph.name.view(), node.name.view(), graph.scheduled ? place : 0,
          module_->types(id).front()->text.view(), node.op.view(), absl::StrJoin(inputsOf(id), " "),
          absl::StrJoin(linesOf(module_->attributes(id)), " "), absl::StrJoin(calleesOf(id), " "),
          module_->scope(id).path.view(), module_->frame(id).location.view()));
    }
  }
  std::ranges::sort(lines);
  return lines;
}

std::string hloError(std::string bytes) {
  const std::string message = messageOf(readBytes("m", std::move(bytes)).status());
  return message.substr(0, message.find('\n'));
}

}  // namespace opdiff::test
