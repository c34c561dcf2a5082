// Reads a GraphDef in JSON, by itself or as a TensorFlow.js model.json.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tensorflow/graph_converter.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/tensorflow/interface.h"
#include "core/read/tensorflow/json_parser.h"

namespace opdiff::tf {
namespace {

std::string_view afterSpace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

// Empty unless the text starts as a JSON object.
std::string_view firstKey(std::string_view text) {
  for (const char opening : {'{', '"'}) {
    text = afterSpace(text);
    if (!text.starts_with(opening)) return {};
    text.remove_prefix(1);
  }
  return text.substr(0, text.find('"'));
}

void addSignature(const WebModel& model, ModuleBuilder& builder, GraphId top) {
  Interface interface;
  if (model.has_signature() || model.user_defined_metadata().has_signature()) {
    const WebModel::Signature& written =
        model.has_signature() ? model.signature() : model.user_defined_metadata().signature();
    Signature signature;
    for (const WebModel::TensorEntry& entry : written.inputs()) signature.inputs[entry.key()] = entry.value().name();
    for (const WebModel::TensorEntry& entry : written.outputs()) signature.outputs[entry.key()] = entry.value().name();
    interface.addSignature("serving_default", signature);
  }
  std::move(interface).attachTo(builder, top);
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
  const std::string_view key = firstKey(bytes);
  if (key.empty()) return false;
  // Other tools' graphs have nodes too, but without ops.
  if (std::ranges::find(kGraphKeys, key) != kGraphKeys.end() && mentions("\"op\"")) return true;
  return mentions("\"graph-model\"") || mentions("\"modelTopology\"");
}

absl::StatusOr<Module> readJsonGraph(const Source& source) {
  GraphDef graphDef;
  WebModel webModel;
  OPDIFF_ASSIGN_OR_RETURN(JsonFacts facts, parseJsonGraph(source, graphDef, webModel));
  if (graphDef.node().empty() && graphDef.library().function().empty()) {
    return source.error(facts.isTensorFlowJs
                            ? "this TensorFlow.js model has no GraphDef, as with a Keras layers model; "
                              "convert it with --output_format tfjs_graph_model"
                            : "this JSON holds no nodes; a GraphDef has them under \"node\"");
  }
  ModuleDraft draft(facts.isTensorFlowJs ? "tfjs" : "graphdef-json");
  for (const std::string& warning : facts.warnings) draft.builder.warn(warning);

  GraphConverter converter(source, draft, draft.nextTopLevel(), graphDef);
  if (facts.isTensorFlowJs) converter.expectWeightsElsewhere();
  for (const NodeDef& node : graphDef.node()) OPDIFF_RETURN_IF_ERROR(converter.addNode(node, facts.nodeLines[&node]));
  std::vector<NodeLines> functionLines;
  for (const FunctionDef& function : graphDef.library().function()) {
    NodeLines& lines = functionLines.emplace_back();
    for (const NodeDef& node : function.node_def()) lines.push_back(facts.nodeLines[&node]);
  }
  OPDIFF_RETURN_IF_ERROR(converter.finish(functionLines));
  if (facts.isTensorFlowJs) {
    addSignature(webModel, draft.builder, converter.top());
    addManifest(webModel, draft.builder);
  }
  return std::move(draft.builder).finish();
}

}  // namespace opdiff::tf
