#include "core/read/tensorflow/containers.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/read/tensorflow/entry.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/tensorflow/interface.h"
#include "core/read/tensorflow/object_graph.h"
#include "core/read/tensorflow/op_table.h"
#include "core/read/tensorflow/op_traits.h"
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
    signatures[entry.string(kMapKey)] = {tensorsOf(signature, {"inputs", 1}), tensorsOf(signature, {"outputs", 2}),
                                         signature.string({"method_name", 3})};
  }
  return signatures;
}

std::string signatureText(const Signature& signature) {
  return absl::StrFormat("(%s) -> (%s)", absl::StrJoin(signature.inputs, ", ", absl::PairFormatter("=")),
                         absl::StrJoin(signature.outputs, ", ", absl::PairFormatter("=")));
}

// The tensors that a server hands out, those of the default signature first.
std::vector<std::string> servedTensors(const Signatures& signatures) {
  std::deque<std::string> tensors;
  for (const auto& [name, signature] : signatures) {
    if (name.starts_with("__saved_model_")) continue;
    for (const auto& [key, tensor] : signature.outputs) {
      tensors.insert(name == "serving_default" ? tensors.begin() : tensors.end(), tensor);
    }
  }
  return {tensors.begin(), tensors.end()};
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

std::vector<std::string_view> opsMissingFromTable(const RawMessage& metaInfo) {
  std::vector<std::string_view> ops;
  for (const RawMessage& op : metaInfo.child({"stripped_op_list", 2}).children({"op", 1})) {
    if (!findStandardOp(op.string({"name", 1}))) ops.push_back(op.body());
  }
  return ops;
}

// " on GPU:0", by the first node of a GraphDef. Empty if that has no device.
std::string onDevice(const RawMessage& graphDef) {
  constexpr std::string_view kLead = "device:";
  const std::vector<std::string_view> nodes = graphDef.bodies({"node", 1});
  const std::string device = nodes.empty() ? "" : RawMessage(graphDef.file(), nodes.front()).string({"device", 4});
  const std::size_t lead = device.rfind(kLead);
  return lead == std::string::npos ? "" : " on " + device.substr(lead + kLead.size());
}

std::string within(std::string_view outer, std::string_view inner) {
  return absl::StrFormat("%s%s%s", outer, outer.empty() ? "" : ", ", inner);
}

}  // namespace

ContainerReader::ContainerReader(const Source& source, Encoding encoding, std::string format, Repeats repeats)
    : file_(source, encoding), draft_(std::move(format)), reader_(source, encoding, draft_), repeats_(repeats) {}

void ContainerReader::addGraphDef(std::string_view body, std::string_view place) {
  proposeEntry(addTopLevel(body, place));
}

GraphId ContainerReader::addMetaGraph(std::string_view body, std::string_view place) {
  constexpr Field kObjectGraph{"object_graph_def", 7};
  constexpr Field kGraphDef{"graph_def", 2};
  const RawMessage metaGraph(file_, body);
  if (!metaGraph.has(kGraphDef)) return kNone;
  const RawMessage metaInfo = metaGraph.child({"meta_info_def", 1});
  std::vector<std::string> tags = metaInfo.strings({"tags", 4});
  std::ranges::sort(tags);
  const std::string where = tags.empty() ? std::string(place) : within(place, "tags " + absl::StrJoin(tags, " "));
  // Only TensorFlow 2 writes an object graph, and its top-level graph does no more than call functions.
  const bool hasObjects = metaGraph.has(kObjectGraph);
  const ObjectGraph objects(metaGraph.child(kObjectGraph));
  const SaverChoices saver = hasObjects ? SaverChoices(metaGraph, objects.hasUnorderedVariables()) : SaverChoices();
  const GraphId top = addTopLevel(metaGraph.bodyOf(kGraphDef), where, opsMissingFromTable(metaInfo), saver);
  if (top == kNone) return kNone;

  Graph& graph = draft_.builder.graph(top);
  draft_.annotate(graph, "tensorflow_version", metaInfo.string({"tensorflow_version", 5}));
  const Signatures signatures = signaturesOf(metaGraph);
  Interface interface;
  for (const auto& [name, signature] : signatures) {
    draft_.annotate(graph, "signature " + name, signatureText(signature));
    interface.addSignature(name, signature);
  }
  addCollections(metaGraph, interface);
  if (hasObjects) {
    objects.attachTo(draft_.builder, top, interface);
    graph.attributes.push_back(containerAttribute(draft_.builder, "shared_names", saver.sharedNames()));
  }
  std::move(interface).attachTo(draft_.builder, top);
  proposeEntry(hasObjects ? findModel(draft_, top, servedTensors(signatures)) : top);
  return top;
}

void ContainerReader::addSavedModel(std::string_view body) {
  ModuleBuilder& builder = draft_.builder;
  const Attribute withheld{builder.intern("value"), builder.intern("{...}"), Facet::kConstant, /*known=*/false};
  for (const std::string_view metaGraph : RawMessage(file_, body).bodies({"meta_graphs", 2})) {
    const GraphId top = addMetaGraph(metaGraph, "");
    if (top == kNone) continue;
    for (const NodeId id : builder.graph(top).nodes) {
      if (isVariable(builder.node(id).op.view())) builder.addAttribute(id, withheld);
    }
  }
}

void ContainerReader::addRunMetadata(std::string_view body, std::string_view place) {
  const auto addPartitions = [this](const RawMessage& message, std::uint32_t number, std::string_view where) {
    int index = 0;
    for (const std::string_view partition : message.bodies({"partition_graphs", number})) {
      addTopLevel(partition, within(where, absl::StrFormat("partition %d%s", index++, onDevice({file_, partition}))));
    }
  };
  const auto first = static_cast<GraphId>(draft_.builder.graphCount());
  const RawMessage metadata(file_, body);
  addPartitions(metadata, 3, place);

  // A trace holds each function that ran, the trivial ones too. The one that was meant is the largest.
  std::vector<GraphId> traced;
  int index = 0;
  for (const RawMessage& function : metadata.children({"function_graphs", 4})) {
    const std::string where = within(place, absl::StrFormat("function %d", index++));
    for (const std::string_view graph : function.bodies({"pre_optimization_graph", 2})) {
      traced.push_back(addTopLevel(graph, where + " before optimisation"));
    }
    for (const std::string_view graph : function.bodies({"post_optimization_graph", 3})) {
      addTopLevel(graph, where + " after optimisation");
    }
    addPartitions(function, 1, where);
  }
  std::erase(traced, kNone);
  if (first < draft_.builder.graphCount()) proposeEntry(traced.empty() ? first : largestOf(draft_, traced));
}

absl::StatusOr<Module> ContainerReader::finish(std::string_view whyEmpty) && {
  OPDIFF_RETURN_IF_ERROR(file_.status());
  if (entry_ == kNone) return file_.source().error(whyEmpty);
  draft_.builder.setEntry(entry_);
  return std::move(draft_.builder).finish();
}

GraphId ContainerReader::addTopLevel(std::string_view graphDef, std::string_view place,
                                     std::span<const std::string_view> ops, const SaverChoices& saver) {
  if (!file_.status().ok() || (repeats_ == Repeats::kSkip && !added_.insert(graphDef).second)) return kNone;
  const absl::StatusOr<GraphId> top = reader_.add(graphDef, draft_.nextTopLevel(place), ops, {}, saver);
  file_.fail(top.status());
  return top.value_or(kNone);
}

void ContainerReader::proposeEntry(GraphId graph) {
  if (entry_ == kNone) entry_ = graph;
}

}  // namespace opdiff::tf
