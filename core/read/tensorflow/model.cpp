#include "core/read/tensorflow/model.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/graph/module_builder.h"
#include "core/read/model_folder.h"
#include "core/read/stored_tensor.h"
#include "core/read/tensorflow/captures.h"
#include "core/read/tensorflow/interface.h"
#include "core/read/tensorflow/op_traits.h"
#include "core/read/tensorflow/restores.h"
#include "core/read/tensorflow/saver.h"
#include "core/read/tensorflow/tensor_bundle.h"

namespace opdiff::tf {
namespace {

// The entry that says which object has which key. The restore ops and the SavedModel's object graph say the same.
constexpr std::string_view kCheckpointIndex = "_CHECKPOINTABLE_OBJECT_GRAPH";

// What is known of one MetaGraph before its module is changed.
struct Findings {
  Findings(const Module& module, const MetaGraph& metaGraph) : restores(findRestores(module, metaGraph)) {
    for (const NodeId id : module.graph(metaGraph.top).nodes) {
      nodes.try_emplace(module.node(id).name.view(), id);
      if (const Attribute* shape = module.findAttribute(id, "shape")) shapes[id] = shape->value;
    }
    captures = findCaptures(module, metaGraph, restores, nodes);
    findCheckpointing(module, metaGraph);
    for (GraphId id = metaGraph.top; id < metaGraph.end; ++id) {
      parameterCounts.push_back(std::ssize(module.graph(id).parameters));
      for (const NodeId caller : module.callers(id)) {
        if (module.node(caller).opClass == OpClass::kCall) calls.emplace_back(caller, id);
      }
    }
  }

  // TensorFlow 2's top-level graph is its signatures, its weights, and the rest for the saver.
  void findCheckpointing(const Module& module, const MetaGraph& metaGraph) {
    std::vector<NodeId> pending;
    for (const std::string& name : metaGraph.servingNodes) {
      if (const auto found = nodes.find(std::string_view(name)); found != nodes.end()) pending.push_back(found->second);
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
        checkpointing.push_back(id);
    }
    for (GraphId id = metaGraph.top + 1; id < metaGraph.end; ++id) {
      const Graph& graph = module.graph(id);
      if (isSaverFunction(graph)) checkpointing.insert(checkpointing.end(), graph.nodes.begin(), graph.nodes.end());
    }
  }

  absl::flat_hash_map<std::string_view, NodeId> nodes;
  absl::flat_hash_map<NodeId, Symbol> shapes;
  Restores restores;
  Captures captures;
  std::vector<NodeId> checkpointing;
  // By graph, from the top-level one on.
  std::vector<std::int64_t> parameterCounts;
  std::vector<std::pair<NodeId, GraphId>> calls;
};

absl::StatusOr<const ModelFolder*> folderOf(const Source& source, ModelLayout layout) {
  if (layout == ModelLayout::kCheckpoint && source.folder != nullptr) return source.folder;
  // Under another name, it may stand beside another model's files.
  if (source.folder != nullptr && source.folder->graphFileName().starts_with("saved_model.")) return source.folder;
  return absl::NotFoundError(
      layout == ModelLayout::kCheckpoint
          ? "a MetaGraph's values lie in the checkpoint beside it; give its path"
          : "a SavedModel keeps its variables and assets beside saved_model.pb; give its folder");
}

absl::StatusOr<const ModelFolder*> assetFolderOf(const Source& source, ModelLayout layout) {
  OPDIFF_ASSIGN_OR_RETURN(const ModelFolder* folder, folderOf(source, layout));
  if (layout == ModelLayout::kSavedModel || !folder->filesUnder("assets").empty()) return folder;
  return absl::NotFoundError(
      "a checkpoint does not hold the files that its graph reads; copy them into a folder named assets beside it");
}

absl::StatusOr<TensorBundle> openCheckpoint(const Source& source, ModelLayout layout) {
  OPDIFF_ASSIGN_OR_RETURN(const ModelFolder* folder, folderOf(source, layout));
  if (layout == ModelLayout::kSavedModel) return TensorBundle::open(*folder, "variables/variables");
  const std::string name = folder->graphFileName();
  const std::string prefix = name.substr(0, name.rfind(".meta"));
  absl::StatusOr<TensorBundle> bundle = TensorBundle::open(*folder, prefix);
  if (!absl::IsNotFound(bundle.status())) return bundle;
  return absl::NotFoundError("no checkpoint lies beside the MetaGraph; put " + prefix + ".index and " + prefix +
                             ".data-* there");
}

class ModelWriter {
 public:
  ModelWriter(ModuleBuilder& builder, const MetaGraph& metaGraph, const Findings& findings)
      : builder_(builder), metaGraph_(metaGraph), findings_(findings) {}

  void addRoles() {
    for (const NodeId id : findings_.checkpointing) builder_.node(id).checkpoints = true;
    for (const NodeId id : builder_.graph(metaGraph_.top).nodes) {
      if (isVariable(builder_.node(id).op.view())) describeVariable(id);
    }
    for (const auto& [parameter, id] : findings_.captures.tied) {
      const Node& node = builder_.node(id);
      builder_.node(parameter).captured = id;
      builder_.node(parameter).detail = node.detail.empty() ? node.name : node.detail;
    }
    for (const auto& [call, callee] : findings_.calls) {
      if (const Symbol title = builder_.graph(callee).title; !title.empty()) builder_.node(call).detail = title;
    }
    if (metaGraph_.hasObjects) listUntied();
  }

  void addWeights(const absl::StatusOr<TensorBundle>& bundle, const Source& source) {
    Restores restores = findings_.restores;
    for (const std::string& key : bundle.ok() ? bundle->keys() : std::vector<std::string>()) restores.try_emplace(key);
    restores.erase(std::string(kCheckpointIndex));
    const absl::Status listed = bundle.ok() ? bundle->verifyString(std::string(kCheckpointIndex)) : absl::OkStatus();
    std::map<NodeId, Attribute> values;
    for (const auto& [key, variables] : restores) {
      const std::string plain(absl::StripSuffix(key, "/.ATTRIBUTES/VARIABLE_VALUE"));
      const std::string name = variables.size() == 1 ? nameOf(variables.front()) : plain;
      const absl::StatusOr<ConstantText> value = bundle.ok() ? bundle->read(key, name, source) : bundle.status();
      if (variables.size() != 1)
        topAttributes().push_back(storedAttribute(builder_, "checkpoint " + plain, "weight", value));
      else
        values[variables.front()] = storedAttribute(builder_, "value", "weight", value);
    }
    // A file that is missing or cut short is told of once, with its weights.
    const auto isWithheld = [](const auto& entry) { return entry.second.isWithheld(); };
    if (!listed.ok() && std::ranges::none_of(values, isWithheld))
      builder_.addLostPart({"checkpoint", messageOf(listed)});
    for (auto [id, value] : values) {
      // A spare copy that equals its twin says nothing of its own.
      const auto spare = findings_.captures.spares.find(id);
      const auto twin = spare == findings_.captures.spares.end() ? values.end() : values.find(spare->second);
      if (twin != values.end() && twin->second.value == value.value) value.facet = Facet::kMetadata;
      builder_.addAttribute(id, value);
    }
    for (const NodeId id : builder_.graph(metaGraph_.top).nodes) {
      Node& node = builder_.node(id);
      if (!isVariable(node.op.view())) continue;
      // With no saver to say which variables a checkpoint fills, any might be.
      if (!bundle.ok() && findings_.restores.empty()) {
        builder_.addAttribute(id, storedAttribute(builder_, "value", "weight", bundle.status()));
      }
      node.external = External::kNothing;
    }
  }

  void addAssets(const absl::StatusOr<const ModelFolder*>& folder, const Source& source) {
    absl::flat_hash_set<std::string_view> added;
    for (const auto& [node, file] : metaGraph_.assets) {
      if (!added.insert(node).second) continue;
      const auto found = findings_.nodes.find(std::string_view(node));
      const std::filesystem::path path = std::filesystem::path("assets") / file;
      std::vector<std::filesystem::path> files =
          folder.ok() ? (*folder)->filesUnder(path) : std::vector<std::filesystem::path>();
      if (files.empty()) files.push_back(path);
      for (const std::filesystem::path& each : files) {
        // The node stands for the file, so what the file is called does not count.
        const std::string key = found == findings_.nodes.end() ? "asset " + each.string()
                                : each == path                 ? "asset"
                                                               : "asset " + each.lexically_relative(path).string();
        const Attribute attribute = storedAttribute(builder_, key, "asset", readAsset(folder, each, source));
        found == findings_.nodes.end() ? topAttributes().push_back(attribute)
                                       : builder_.addAttribute(found->second, attribute);
      }
    }
  }

 private:
  std::vector<Attribute>& topAttributes() { return builder_.graph(metaGraph_.top).attributes; }

  static absl::StatusOr<ConstantText> readAsset(const absl::StatusOr<const ModelFolder*>& folder,
                                                const std::filesystem::path& path, const Source& source) {
    OPDIFF_RETURN_IF_ERROR(folder.status());
    OPDIFF_ASSIGN_OR_RETURN(const StoredBytes bytes, (*folder)->open(path));
    OPDIFF_ASSIGN_OR_RETURN(Tensor lines, storedLines(bytes, source));
    lines.name = path.string();
    lines.kind = "asset";
    return describeStored(std::move(lines), source);
  }

  const ObjectGraph::Object* objectOf(NodeId variable) const {
    const auto found = findings_.captures.objects.find(variable);
    return found == findings_.captures.objects.end() ? nullptr : found->second;
  }

  std::string nameOf(NodeId variable) const {
    const ObjectGraph::Object* object = objectOf(variable);
    return object == nullptr || object->variableName.empty() ? builder_.node(variable).name.str()
                                                             : object->variableName;
  }

  // "kernel 1×1×144×24"
  void describeVariable(NodeId id) {
    const std::string name = nameOf(id);
    std::string label = name.substr(name.rfind('/') + 1);
    if (const auto shape = findings_.shapes.find(id);
        shape != findings_.shapes.end() && shape->second.view().size() > 2) {
      label += " " + absl::StrReplaceAll(toAbsl(shape->second.view()), {{"[", ""}, {"]", ""}, {",", "×"}});
    }
    builder_.node(id).detail = builder_.intern(label);
    if (!metaGraph_.hasObjects) return;
    const ObjectGraph::Object* object = objectOf(id);
    builder_.addAttribute(
        id, containerAttribute(builder_, "variable",
                               object == nullptr ? std::vector<std::string>() : std::vector{object->variableKind}));
  }

  void listUntied() {
    for (GraphId id = metaGraph_.top + 1; id < metaGraph_.end; ++id) {
      Graph& graph = builder_.graph(id);
      if (graph.embedded) continue;
      const auto untied = findings_.captures.untied.find(id);
      graph.attributes.push_back(
          containerAttribute(builder_, "captures",
                             untied == findings_.captures.untied.end() ? std::vector<std::string>() : untied->second));
      if (const ObjectGraph::Function* function = metaGraph_.objects.find(graph)) {
        const std::int64_t count = findings_.parameterCounts[id - metaGraph_.top] - std::ssize(function->captures);
        graph.attributes.push_back(containerAttribute(builder_, "uncaptured_arguments", {std::to_string(count)}));
      }
    }
  }

  ModuleBuilder& builder_;
  const MetaGraph& metaGraph_;
  const Findings& findings_;
};

}  // namespace

Module completeModel(Module module, std::span<const MetaGraph> metaGraphs, ModelLayout layout, const Source& source) {
  if (metaGraphs.empty()) return module;
  std::vector<Findings> findings;
  findings.reserve(metaGraphs.size());
  for (const MetaGraph& metaGraph : metaGraphs) findings.emplace_back(module, metaGraph);
  const absl::StatusOr<TensorBundle> bundle =
      layout == ModelLayout::kGraphOnly ? absl::NotFoundError("") : openCheckpoint(source, layout);

  ModuleBuilder builder(std::move(module));
  for (std::size_t i = 0; i < metaGraphs.size(); ++i) {
    ModelWriter writer(builder, metaGraphs[i], findings[i]);
    writer.addRoles();
    if (layout == ModelLayout::kGraphOnly) continue;
    // A MetaGraph that restores nothing refers to no checkpoint, and is no more than its graph.
    if (layout == ModelLayout::kSavedModel || bundle.ok() || !findings[i].restores.empty())
      writer.addWeights(bundle, source);
    writer.addAssets(assetFolderOf(source, layout), source);
  }
  return std::move(builder).finish();
}

}  // namespace opdiff::tf
