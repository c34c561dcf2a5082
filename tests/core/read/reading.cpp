#include "tests/core/read/reading.h"

#include <stdexcept>
#include <utility>

#include "core/base/status.h"
#include "core/read/file_bytes.h"
#include "core/read/read_file.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

std::shared_ptr<const Module> orThrow(const absl::StatusOr<std::shared_ptr<const Module>>& module) {
  if (!module.ok()) throw std::runtime_error(messageOf(module.status()));
  return *module;
}

}  // namespace

std::shared_ptr<const Module> readData(std::string_view file) {
  return orThrow(readFile(sourcePath("tests/data") / file));
}

std::shared_ptr<const Module> readContents(std::string contents) {
  return orThrow(readBytes("f", std::move(contents)));
}

std::string dataBytes(std::string_view file) {
  std::string bytes = contentsOf(sourcePath("tests/data") / file);
  if (const absl::Status status = unpack(file, bytes, {}); !status.ok()) throw std::runtime_error(messageOf(status));
  return bytes;
}

std::string readingError(std::string contents) {
  const auto module = readBytes("f", std::move(contents));
  return module.ok() ? "read" : messageOf(module.status());
}

std::string readingCause(std::string contents) {
  const std::string error = readingError(std::move(contents));
  return error.substr(0, error.find('\n'));
}

const Graph& graphNamed(const Module& module, std::string_view name) {
  const std::optional<GraphId> id = module.findGraph(name);
  if (!id) throw std::runtime_error("no graph named " + std::string(name));
  return module.graph(*id);
}

NodeId nodeNamed(const Module& module, std::string_view name, std::string_view graph) {
  for (const NodeId id : graphNamed(module, graph).nodes) {
    if (module.node(id).name == name) return id;
  }
  throw std::runtime_error("no node named " + std::string(name));
}

Texts inputsOf(const Module& module, NodeId node) {
  Texts inputs;
  for (const Edge& edge : module.inputs(node)) {
    std::string text = (edge.isControl() ? "^" : "") + module.node(edge.producer).name.str();
    if (!edge.isControl()) text += edge.port == Edge::kUnknownPort ? ":?" : ":" + std::to_string(edge.port);
    inputs.push_back(text);
  }
  return inputs;
}

Texts typesOf(const Module& module, NodeId node) {
  Texts types;
  for (const Type* type : module.types(node)) types.push_back(type->text.str());
  return types;
}

Texts attributesOf(const Module& module, NodeId node) {
  Texts attributes;
  for (const Attribute& attribute : module.attributes(node)) {
    attributes.push_back(attribute.key.str() + "=" + attribute.value.str());
  }
  return attributes;
}

Texts warningsOf(const Module& module) { return {module.warnings().begin(), module.warnings().end()}; }

Texts topLevelNames(const Module& module) {
  Texts names;
  for (const Graph& graph : module.graphs()) {
    if (graph.kind == GraphKind::kTopLevel) names.push_back(graph.name.str());
  }
  return names;
}

Texts calleesOf(const Module& module, NodeId node) {
  Texts callees;
  for (const Callee& callee : module.callees(node)) {
    callees.push_back(callee.role.str() + "=" + module.graph(callee.graph).name.str());
  }
  return callees;
}

Texts opsOf(const Module& module, std::string_view graph) {
  Texts ops;
  for (const NodeId id : graphNamed(module, graph).nodes) ops.push_back(module.node(id).op.str());
  return ops;
}

Texts outlineOf(const Module& module) {
  Texts lines;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    std::string& line = lines.emplace_back(module.node(id).name.str() + " " + module.node(id).op.str());
    for (const Texts& parts : {inputsOf(module, id), typesOf(module, id), attributesOf(module, id)}) {
      for (const std::string& part : parts) line += " " + part;
    }
  }
  return lines;
}

}  // namespace opdiff::test
