#include "core/read/onnx/model_converter.h"

#include <absl/strings/str_format.h>

#include <string>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/read/onnx/attribute_text.h"
#include "core/read/onnx/graph_converter.h"

namespace opdiff::onnx {
namespace {

Attribute opsetAttribute(std::string_view domain, std::int64_t version, ModuleBuilder& builder) {
  Attribute attribute =
      builder.attribute(domain.empty() ? "opset" : "opset of " + std::string(domain), std::to_string(version));
  // That a model starts to use a domain shows in its nodes.
  attribute.isDefault = !domain.empty() && version == 1;
  return attribute;
}

void describeModel(const ModelProto& model, GraphId top, Draft& draft) {
  ModuleBuilder& builder = draft.builder;
  std::vector<Attribute>& attributes = builder.graph(top).attributes;
  const auto add = [&](std::string_view key, const std::string& value, Facet facet = Facet::kMetadata) {
    if (!value.empty() && value != "0") attributes.push_back(builder.attribute(key, value, facet));
  };
  add("ir_version", std::to_string(model.ir_version()));
  add("producer_name", model.producer_name());
  add("producer_version", model.producer_version());
  add("domain", model.domain());
  add("model_version", std::to_string(model.model_version()));
  add("graph name", model.graph().name());
  std::vector<Attribute> own;
  gatherMetadata(model.doc_string(), model.metadata_props(), builder, own);
  for (const Attribute& attribute : own) add("model." + attribute.key.str(), attribute.value.str());
  for (int i = 0; i < model.configuration_size(); ++i)
    add(absl::StrFormat("configuration %d", i), messageText(model.configuration(i)), Facet::kDevice);
  for (int i = 0; i < model.training_info_size(); ++i) {
    add(absl::StrFormat("training_info %d", i), messageText(model.training_info(i)), Facet::kMeaning);
    if (hasExternalData(model.training_info(i)))
      attributes.back().gap = builder.gap({"attribute", "training_info has external data; save it inside the model"});
  }
}

// By the model's order of them.
std::vector<GraphId> declareFunctions(const ModelProto& model, Draft& draft) {
  std::vector<GraphId> graphs;
  for (const FunctionProto& function : model.functions()) {
    const std::string_view domain = domainOf(function.domain());
    const std::string name =
        qualifiedName(domain, function.name()) + (function.overload().empty() ? "" : ":") + function.overload();
    LocalFunction local{.graph = graphs.emplace_back(draft.addGraph(name, GraphKind::kFunction))};
    for (const AttributeProto& attribute : function.attribute_proto())
      local.defaults.push_back(convertAttribute(attribute, draft));

    // These also keep a proof from inlining it, which would lose what each call binds.
    Graph& graph = draft.builder.graph(local.graph);
    for (const std::string& declared : function.attribute())
      graph.attributes.push_back(draft.builder.attribute("$" + declared, "no default"));
    for (Attribute declared : local.defaults) {
      declared.key = draft.builder.intern("$" + declared.key.str());
      declared.facet = Facet::kMeaning;
      graph.attributes.push_back(declared);
    }
    graph.aliases = {draft.builder.intern(function.name())};
    if (!draft.functions.insert_or_assign({domain, function.name(), function.overload()}, std::move(local)).second)
      draft.builder.warn(absl::StrFormat("the function '%s' is defined twice; calls are taken to mean the last", name));
  }
  return graphs;
}

}  // namespace

absl::StatusOr<Module> convertModel(const ModelProto& model, Draft& draft) {
  if (!model.has_graph()) return draft.source.error("this ONNX model has no graph; it may be cut short");
  ModuleBuilder& builder = draft.builder;
  draft.irVersion = model.ir_version();
  const GraphProto& graph = model.graph();
  builder.reserve(graph.node_size() + graph.initializer_size() + graph.input_size() + graph.output_size());
  const GraphId top = draft.addGraph("main", GraphKind::kTopLevel);
  describeModel(model, top, draft);
  const std::vector<GraphId> functions = declareFunctions(model, draft);

  Origins origins(builder);
  Opsets opsets(model.opset_import(), nullptr, draft);
  OPDIFF_RETURN_IF_ERROR(GraphConverter(draft, opsets, origins, top).convert(graph));
  Opsets::Versions used = opsets.used();
  for (int i = 0; i < model.functions_size(); ++i) {
    Opsets own(model.functions(i).opset_import(), &opsets, draft);
    OPDIFF_RETURN_IF_ERROR(GraphConverter(draft, own, origins, functions[i]).convert(model.functions(i)));
    for (const auto& [domain, version] : own.used()) {
      if (version == opsets.versionOf(domain)) {
        used[domain] = version;
      } else {
        builder.graph(functions[i]).attributes.push_back(opsetAttribute(domain, version, builder));
      }
    }
  }
  for (const auto& [domain, version] : used)
    builder.graph(top).attributes.push_back(opsetAttribute(domain, version, builder));
  // The imports follow the graph in a file, and the functions follow them.
  if (model.opset_import().empty() && opsets.versionOf("") == 0) {
    builder.warn("the model imports no opset; it may be cut short");
    builder.addLostPart({"opset", "the model imports none, and may be cut short; copy or export it again"});
  }
  builder.setFilesRead(draft.files.pathsRead());
  return std::move(builder).finish();
}

}  // namespace opdiff::onnx
