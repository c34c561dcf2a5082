// Reads a GraphDef in JSON, by itself or as a TensorFlow.js model.json.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tensorflow/graph_converter.h"
#include "core/read/tensorflow/graph_def.pb.h"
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
  OPDIFF_ASSIGN_OR_RETURN(JsonFacts facts, parseJsonGraph(source, graphDef));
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
  return std::move(draft.builder).finish();
}

}  // namespace opdiff::tf
