// Reads a GraphDef in JSON, by itself or as a TensorFlow.js model.json.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/read/proto_json.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tensorflow/gaps.h"
#include "core/read/tensorflow/graph_converter.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/tensorflow/interface.h"

namespace opdiff::tf {
namespace {

void addSignature(const WebModel::Signature* written, ModuleBuilder& builder, GraphId graph) {
  Interface interface;
  if (written != nullptr) {
    Signature signature;
    for (const auto& [entries, tensors] :
         {std::pair(&written->inputs(), &signature.inputs), std::pair(&written->outputs(), &signature.outputs)}) {
      for (const WebModel::TensorEntry& entry : *entries) {
        const WebModel::Tensor& tensor = entry.value();
        (*tensors)[entry.key()] = tensor.name();
        if (!tensor.resource_id().empty()) interface.addRole(tensor.name(), "resource " + tensor.resource_id());
      }
    }
    interface.addSignature("serving_default", signature);
  }
  std::move(interface).attachTo(builder, graph);
}

void addSignatures(const WebModel& model, ModuleBuilder& builder, GraphId top) {
  const WebModel::UserData& data = model.user_defined_metadata();
  addSignature(model.has_signature()  ? &model.signature()
               : data.has_signature() ? &data.signature()
                                      : nullptr,
               builder, top);
  builder.graph(top).attributes.push_back(containerAttribute(
      builder, "output_keys", {data.structured_output_keys().begin(), data.structured_output_keys().end()},
      Facet::kInterface));
}

// `weights` is null for a plain GraphDef.
absl::StatusOr<GraphId> addGraph(const Source& source, const GraphDef& graphDef, std::string_view place,
                                 const WebWeights* weights, JsonFacts& facts, ModuleDraft& draft) {
  GraphConverter converter(source, draft, draft.nextTopLevel(place), graphDef);
  if (weights != nullptr) converter.useWeights(*weights);
  for (const NodeDef& node : graphDef.node()) OPDIFF_RETURN_IF_ERROR(converter.addNode(node, facts.nodeLines[&node]));
  std::vector<NodeLines> functionLines;
  for (const FunctionDef& function : graphDef.library().function()) {
    NodeLines& lines = functionLines.emplace_back();
    for (const NodeDef& node : function.node_def()) lines.push_back(facts.nodeLines[&node]);
  }
  OPDIFF_RETURN_IF_ERROR(converter.finish(functionLines));
  return converter.top();
}

// A weight is loaded with the type and shape that the manifest gives, whatever its node says.
void addManifest(const WebModel& model, ModuleBuilder& builder) {
  absl::flat_hash_map<std::string_view, Attribute> weights;
  for (const WebModel::WeightGroup& group : model.weights_manifest()) {
    for (const WebModel::Weight& weight : group.weights()) {
      std::string text = absl::StrFormat("%s[%s]", weight.dtype(), absl::StrJoin(weight.shape(), ","));
      if (weight.has_quantization()) text += " stored as " + weight.quantization().dtype();
      weights[weight.name()] = containerAttribute(builder, "manifest", {text});
    }
  }
  const Attribute unlisted = containerAttribute(builder, "manifest", {});
  for (NodeId id = 0; id < builder.nodeCount(); ++id) {
    if (builder.node(id).opClass != OpClass::kConstant) continue;
    const auto found = weights.find(builder.node(id).name.view());
    builder.addAttribute(id, found == weights.end() ? unlisted : found->second);
  }
}

}  // namespace

bool looksLikeJsonGraph(std::string_view bytes) {
  constexpr auto kGraphKeys =
      std::to_array<std::string_view>({"node", "library", "versions", "version", "debugInfo", "debug_info"});
  const auto mentions = [bytes](std::string_view word) { return bytes.find(word) != std::string_view::npos; };
  const std::string_view key = firstJsonKey(bytes);
  if (key.empty()) return false;
  // Other tools' graphs have nodes too, but without ops.
  if (std::ranges::find(kGraphKeys, key) != kGraphKeys.end() && mentions("\"op\"")) return true;
  return mentions("\"graph-model\"") || mentions("\"modelTopology\"");
}

absl::StatusOr<Module> readJsonGraph(const Source& source) {
  GraphDef graphDef;
  WebModel webModel;
  const JsonDialect dialect{NodeDef::descriptor(), "modelTopology", &webModel, dataTypeNumber, unknownTypeWarning};
  OPDIFF_ASSIGN_OR_RETURN(JsonFacts facts, parseJsonProto(source, graphDef, dialect));
  if (graphDef.node().empty() && graphDef.library().function().empty()) {
    return source.error(facts.isWrapped ? "this TensorFlow.js model has no GraphDef, as with a Keras layers model; "
                                          "convert it with --output_format tfjs_graph_model"
                                        : "this JSON holds no nodes; a GraphDef has them under \"node\"");
  }
  ModuleDraft draft(facts.isWrapped ? "tfjs" : "graphdef-json");
  for (const std::string& warning : facts.warnings) draft.builder.warn(warning);
  if (facts.hasUnknownField) draft.builder.addLostPart(unknownField());

  const WebWeights weights = facts.isWrapped ? readWebWeights(webModel, source) : WebWeights();
  OPDIFF_ASSIGN_OR_RETURN(const GraphId top,
                          addGraph(source, graphDef, "", facts.isWrapped ? &weights : nullptr, facts, draft));
  if (facts.isWrapped) {
    addSignatures(webModel, draft.builder, top);
    if (webModel.has_model_initializer()) {
      OPDIFF_ASSIGN_OR_RETURN(const GraphId initializer,
                              addGraph(source, webModel.model_initializer(), "initializer", &weights, facts, draft));
      addSignature(&webModel.initializer_signature(), draft.builder, initializer);
    }
    addManifest(webModel, draft.builder);
  }
  return std::move(draft.builder).finish();
}

}  // namespace opdiff::tf
