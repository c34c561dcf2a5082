#include "core/read/tensorflow/model_roles.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_replace.h>

#include "core/base/text.h"
#include "core/read/tensorflow/interface.h"
#include "core/read/tensorflow/op_traits.h"
#include "core/read/tensorflow/saver.h"

namespace opdiff::tf {

ModelRoles::ModelRoles(const Module& module, const ModelOutline& outline) : outline_(&outline) {
  const MetaGraph& metaGraph = outline.metaGraph();
  for (const NodeId id : module.graph(metaGraph.top).nodes) {
    if (const Attribute* shape = module.findAttribute(id, "shape")) shapes_[id] = shape->value;
  }
  findCheckpointing(module);
  for (GraphId id = metaGraph.top; id < metaGraph.end; ++id) {
    for (const NodeId caller : module.callers(id)) {
      if (module.node(caller).opClass == OpClass::kCall) calls_.emplace_back(caller, id);
    }
  }
}

// TensorFlow 2's top-level graph is its signatures, its weights, and the rest for the saver.
void ModelRoles::findCheckpointing(const Module& module) {
  const MetaGraph& metaGraph = outline_->metaGraph();
  const Captures& captures = outline_->captures();
  std::vector<NodeId> pending;
  for (const std::string& name : metaGraph.servingNodes) {
    if (const NodeId node = outline_->nodeNamed(name); node != kNone) pending.push_back(node);
  }
  for (const auto& [parameter, node] : captures.tied) pending.push_back(node);
  // Keras numbers its spare copies, and whatever else no function uses, anew with each layer.
  if (!metaGraph.objects.hasUnorderedVariables()) {
    for (const auto& [node, object] : captures.objects) pending.push_back(node);
  }
  absl::flat_hash_set<NodeId> used(pending.begin(), pending.end());
  while (!pending.empty()) {
    const std::span<const Edge> inputs = module.inputs(pending.back());
    pending.pop_back();
    for (const Edge& edge : inputs) {
      // Loading initialises the spare copies too.
      if (module.node(edge.producer).op == "AssignVariableOp" && metaGraph.objects.hasUnorderedVariables()) continue;
      if (used.insert(edge.producer).second) pending.push_back(edge.producer);
    }
  }
  for (const NodeId id : module.graph(metaGraph.top).nodes) {
    const bool isInScope =
        !metaGraph.saverScope.empty() && module.node(id).name.view().starts_with(metaGraph.saverScope);
    if (!used.contains(id) && (metaGraph.hasObjects ? !metaGraph.servingNodes.empty() : isInScope))
      checkpointing_.push_back(id);
  }
  for (GraphId id = metaGraph.top + 1; id < metaGraph.end; ++id) {
    const Graph& graph = module.graph(id);
    if (isSaverFunction(graph)) checkpointing_.insert(checkpointing_.end(), graph.nodes.begin(), graph.nodes.end());
  }
}

void ModelRoles::addTo(ModuleBuilder& builder) const {
  const MetaGraph& metaGraph = outline_->metaGraph();
  for (const NodeId id : checkpointing_) builder.node(id).checkpoints = true;
  for (const NodeId id : builder.graph(metaGraph.top).nodes) {
    if (isVariable(builder.node(id).op.view())) describeVariable(builder, id);
  }
  for (const auto& [parameter, id] : outline_->captures().tied) {
    const Node& node = builder.node(id);
    builder.node(parameter).captured = id;
    builder.node(parameter).detail = node.detail.empty() ? node.name : node.detail;
  }
  for (const auto& [call, callee] : calls_) {
    if (const Symbol title = builder.graph(callee).title; !title.empty()) builder.node(call).detail = title;
  }
  if (metaGraph.hasObjects) listUntied(builder);
}

// "kernel 1×1×144×24"
void ModelRoles::describeVariable(ModuleBuilder& builder, NodeId id) const {
  const std::string name = outline_->variableName(id, builder.node(id));
  std::string label = name.substr(name.rfind('/') + 1);
  if (const auto shape = shapes_.find(id); shape != shapes_.end() && shape->second.view().size() > 2) {
    label += " " + absl::StrReplaceAll(toAbsl(shape->second.view()), {{"[", ""}, {"]", ""}, {",", "×"}});
  }
  builder.node(id).detail = builder.intern(label);
  if (!outline_->metaGraph().hasObjects) return;
  const ObjectGraph::Object* object = outline_->objectOf(id);
  builder.addAttribute(
      id, containerAttribute(builder, "variable",
                             object == nullptr ? std::vector<std::string>() : std::vector{object->variableKind}));
}

void ModelRoles::listUntied(ModuleBuilder& builder) const {
  const MetaGraph& metaGraph = outline_->metaGraph();
  for (GraphId id = metaGraph.top + 1; id < metaGraph.end; ++id) {
    Graph& graph = builder.graph(id);
    if (graph.embedded) continue;
    const auto untied = outline_->captures().untied.find(id);
    graph.attributes.push_back(
        containerAttribute(builder, "captures",
                           untied == outline_->captures().untied.end() ? std::vector<std::string>() : untied->second));
    if (const ObjectGraph::Function* function = metaGraph.objects.find(graph)) {
      const std::int64_t count = std::ssize(graph.parameters) - std::ssize(function->captures);
      graph.attributes.push_back(containerAttribute(builder, "uncaptured_arguments", {std::to_string(count)}));
    }
  }
}

}  // namespace opdiff::tf
