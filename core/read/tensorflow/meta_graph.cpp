#include "core/read/tensorflow/meta_graph.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "core/read/tensorflow/entry.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/tensorflow/interface.h"
#include "core/read/tensorflow/structured_value.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {
namespace {

constexpr Field kMapKey{"key", 1};
constexpr Field kMapValue{"value", 2};

using Signatures = std::map<std::string, Signature>;

// A sparse or composite tensor has an entry for each of its parts.
Signature::Tensors tensorsOf(const RawMessage& signature, Field field) {
  constexpr Field kName{"name", 1};
  constexpr std::array kSparseParts{Field{"values_tensor_name", 1}, Field{"indices_tensor_name", 2},
                                    Field{"dense_shape_tensor_name", 3}};
  Signature::Tensors tensors;
  for (const RawMessage& entry : signature.children(field)) {
    const std::string key = entry.string(kMapKey);
    const RawMessage info = entry.child(kMapValue);
    std::vector<std::string> parts;
    for (const RawMessage& sparse : info.children({"coo_sparse", 4})) {
      for (const Field part : kSparseParts) parts.push_back(sparse.string(part));
    }
    for (const RawMessage& part : info.child({"composite_tensor", 5}).children({"components", 2})) {
      parts.push_back(part.string(kName));
    }
    if (parts.empty()) tensors[key] = info.string(kName);
    const std::string owner = stringText(key);
    for (std::size_t i = 0; i < parts.size(); ++i) tensors[absl::StrFormat("part %d of %s", i, owner)] = parts[i];
  }
  return tensors;
}

Signatures signaturesOf(const RawMessage& metaGraph) {
  Signatures signatures;
  for (const RawMessage& entry : metaGraph.children({"signature_def", 5})) {
    const RawMessage signature = entry.child(kMapValue);
    Signature& read = signatures[entry.string(kMapKey)] = {.inputs = tensorsOf(signature, {"inputs", 1}),
                                                           .outputs = tensorsOf(signature, {"outputs", 2}),
                                                           .method = signature.string({"method_name", 3})};
    for (const RawMessage& fallback : signature.children({"defaults", 4})) {
      read.defaults[fallback.string(kMapKey)] = rawTensorText(fallback.child(kMapValue));
    }
  }
  return signatures;
}

void addSignatureType(const RawMessage& info, MetaGraph& metaGraph) {
  constexpr Field kType{"dtype", 2};
  constexpr Field kShape{"tensor_shape", 3};
  constexpr Field kSparse{"coo_sparse", 4};
  if (info.integer(kType) == DT_INVALID && info.child(kShape).children({"dim", 2}).empty()) return;
  const bool isSparse = info.has(kSparse);
  metaGraph.signatureTypes.push_back(
      {isSparse ? info.child(kSparse).string({"values_tensor_name", 1}) : info.string({"name", 1}),
       declaredType(info.integer(kType), info.child(kShape)), isSparse});
}

void addSignatureTypes(const RawMessage& signature, MetaGraph& metaGraph) {
  for (const Field field : {Field{"inputs", 1}, Field{"outputs", 2}}) {
    for (const RawMessage& entry : signature.children(field)) {
      const RawMessage info = entry.child(kMapValue);
      addSignatureType(info, metaGraph);
      for (const RawMessage& part : info.child({"composite_tensor", 5}).children({"components", 2}))
        addSignatureType(part, metaGraph);
    }
  }
}

std::string signatureText(const Signature& signature) {
  return absl::StrFormat("(%s) -> (%s)", absl::StrJoin(signature.inputs, ", ", absl::PairFormatter("=")),
                         absl::StrJoin(signature.outputs, ", ", absl::PairFormatter("=")));
}

// The tensors that a server hands out, those of the default signature first.
std::vector<Served> servedTensors(const Signatures& signatures) {
  std::vector<Served> served;
  for (const auto& [name, signature] : signatures) {
    if (name.starts_with("__saved_model_")) continue;
    for (const auto& [key, tensor] : signature.outputs) served.push_back({name, tensor});
  }
  std::ranges::stable_partition(served, [](const Served& each) { return each.signature == "serving_default"; });
  return served;
}

// Those that list nodes or variables. The others hold what Python needs to go on building the graph.
void addCollections(const RawMessage& metaGraph, Interface& interface) {
  constexpr Field kValues{"value", 1};
  for (const RawMessage& entry : metaGraph.children({"collection_def", 4})) {
    const std::string name = entry.string(kMapKey);
    const std::string role = "in " + stringText(name);
    const RawMessage collection = entry.child(kMapValue);
    for (const std::string& tensor : collection.child({"node_list", 1}).strings(kValues)) {
      interface.addRole(tensor, role);
    }
    if (!name.ends_with("variables") && name != "global_step") continue;
    for (const std::string& bytes : collection.child({"bytes_list", 2}).strings(kValues)) {
      if (VariableDef variable; variable.ParseFromString(bytes)) interface.addRole(variable.variable_name(), role);
    }
  }
}

MetaGraph::Asset assetOf(const RawMessage& assetFileDef) {
  const std::string tensor = assetFileDef.child({"tensor_info", 1}).string({"name", 1});
  return {std::string(nodeOfTensor(tensor)), assetFileDef.string({"filename", 2})};
}

// TensorFlow 1 lists them in a collection, each packed as a binary message.
std::vector<MetaGraph::Asset> assetsOf(const RawMessage& metaGraph) {
  std::vector<MetaGraph::Asset> assets;
  for (const RawMessage& asset : metaGraph.children({"asset_file_def", 6})) assets.push_back(assetOf(asset));
  if (!assets.empty()) return assets;
  for (const RawMessage& entry : metaGraph.children({"collection_def", 4})) {
    if (entry.string(kMapKey) != "saved_model_assets") continue;
    for (const RawMessage& packed : entry.child(kMapValue).child({"any_list", 5}).children({"value", 1})) {
      // Text spells the message out, under its type's address in brackets.
      const std::string_view body = packed.body();
      if (const std::size_t open = body.find('{');
          metaGraph.file().isText() && !packed.has({"value", 2}) && open != std::string_view::npos) {
        assets.push_back(assetOf({metaGraph.file(), body.substr(open + 1, body.rfind('}') - open - 1)}));
        continue;
      }
      const std::string bytes = packed.string({"value", 2});
      const Source source{metaGraph.file().source().name, bytes};
      RawFile file(source, Encoding::kBinary);
      assets.push_back(assetOf({file, bytes}));
      if (!file.status().ok()) metaGraph.file().fail(body, "this entry of saved_model_assets is damaged");
    }
  }
  return assets;
}

// A saver names them after the argument of its ops that they feed.
void addSaverLists(const RawMessage& graph, Field nodes, const std::string& function, MetaGraph& metaGraph) {
  for (const std::string_view body : graph.bodies(nodes)) {
    if (body.find("tensor_names") == std::string_view::npos && body.find("shape_and_slices") == std::string_view::npos)
      continue;
    const RawMessage node(graph.file(), body);
    for (const RawMessage& entry : node.children({"attr", 5})) {
      if (entry.string(kMapKey) != "value") continue;
      metaGraph.saverLists[{function, node.string({"name", 1})}] =
          entry.child(kMapValue).child({"tensor", 8}).strings({"string_val", 8});
    }
  }
}

void addSaver(const RawMessage& saver, Interface& interface, MetaGraph& metaGraph) {
  constexpr Field kFileName{"filename_tensor_name", 1};
  for (const Field field : {kFileName, Field{"save_tensor_name", 2}, Field{"restore_op_name", 3}}) {
    if (saver.has(field)) interface.addRole(saver.string(field), absl::StrFormat("the saver's %s", field.name));
  }
  const std::string fileName = saver.string(kFileName);
  metaGraph.saverScope = fileName.substr(0, fileName.rfind('/') + 1);
}

}  // namespace

MetaGraph outlineMetaGraph(const RawMessage& message) {
  constexpr Field kObjectGraph{"object_graph_def", 7};
  MetaGraph metaGraph{.hasObjects = message.has(kObjectGraph),
                      .objects = ObjectGraph(message.child(kObjectGraph)),
                      .assets = assetsOf(message)};
  const RawMessage graphDef = message.child({"graph_def", 2});
  addSaverLists(graphDef, {"node", 1}, "", metaGraph);
  for (const RawMessage& library : graphDef.children({"library", 2})) {
    for (const RawMessage& function : library.children({"function", 1})) {
      addSaverLists(function, {"node_def", 3}, function.child({"signature", 1}).string({"name", 1}), metaGraph);
    }
  }
  return metaGraph;
}

GraphId attachInterface(const RawMessage& message, MetaGraph& metaGraph, ModuleDraft& draft) {
  const Signatures signatures = signaturesOf(message);
  Interface interface;
  for (const auto& [name, signature] : signatures) {
    draft.annotate(draft.builder.graph(metaGraph.top), "signature " + name, signatureText(signature));
    interface.addSignature(name, signature);
    for (const Signature::Tensors* tensors : {&signature.inputs, &signature.outputs}) {
      for (const auto& [key, tensor] : *tensors) metaGraph.servingNodes.emplace_back(nodeOfTensor(tensor));
    }
  }
  for (const RawMessage& entry : message.children({"signature_def", 5}))
    addSignatureTypes(entry.child(kMapValue), metaGraph);
  addCollections(message, interface);
  addSaver(message.child({"saver_def", 3}), interface, metaGraph);
  std::move(interface).attachTo(draft.builder, metaGraph.top);
  if (!metaGraph.hasObjects) return metaGraph.top;
  metaGraph.objects.attachTo(draft.builder, metaGraph.top);
  const std::vector<Served> served = servedTensors(signatures);
  titleSignatures(draft, metaGraph.top, served);
  // The top-level graph of TensorFlow 2 does no more than call functions.
  return findModel(draft, metaGraph.top, served);
}

}  // namespace opdiff::tf
