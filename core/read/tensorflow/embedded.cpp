#include "core/read/tensorflow/embedded.h"

#include <absl/strings/str_format.h>

#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/mlir/mlir.h"
#include "core/read/protobuf.h"
#include "core/read/tensorflow/gaps.h"
#include "core/read/tensorflow/graph_converter.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/unknown_field.h"

namespace opdiff::tf {
namespace {

// Each level holds a copy of all below it. Compilers write one.
constexpr int kDeepestEmbedding = 8;

// The attribute's bytes as a file of their own, under a name that says where they stand.
Source sourceOf(const Source& outer, const NodeDef& node, std::string_view key) {
  return {absl::StrFormat("the %s of node '%s'", key, node.name()), attributeOf(node, key).s(), outer.stop};
}

absl::StatusOr<Embedded> keepUndecoded(const Source& inner, const absl::Status& why, ModuleDraft& draft) {
  OPDIFF_RETURN_IF_ERROR(inner.checkStop());
  const std::string message = messageOf(why);
  draft.builder.warn(message.substr(0, message.find('\n')) + "; it is compared as bytes");
  return Embedded{};
}

std::vector<std::string> stringsOf(const NodeDef& node, std::string_view key) {
  const auto& strings = attributeOf(node, key).list().s();
  return {strings.begin(), strings.end()};
}

absl::StatusOr<Embedded> addNeuronGraph(const Source& source, const NodeDef& node, ModuleDraft& draft) {
  constexpr std::string_view kKey = "graph_def";
  const Source inner = sourceOf(source, node, kKey);
  if (inner.bytes.empty()) return Embedded{};
  GraphDef graphDef;
  const absl::Status parsed =
      draft.embeddingDepth < kDeepestEmbedding
          ? parseBinaryProto(inner, inner.bytes, graphDef)
          : inner.error(absl::StrFormat("graphs are nested deeper than the limit of %d", kDeepestEmbedding));
  if (!parsed.ok()) return keepUndecoded(inner, parsed, draft);

  reportUnknownField(inner, inner.bytes, *GraphDef::descriptor(), unknownField(), draft.builder);
  ++draft.embeddingDepth;
  GraphConverter converter(source, draft, draft.namedGraph(node.name(), GraphKind::kFusion, true), graphDef);
  for (const NodeDef& member : graphDef.node()) OPDIFF_RETURN_IF_ERROR(converter.addNode(member));
  converter.bind({stringsOf(node, "input_names"), stringsOf(node, "output_names")});
  OPDIFF_RETURN_IF_ERROR(converter.finish());
  --draft.embeddingDepth;
  // The compiled program keeps these values to itself.
  for (const NodeId id : draft.builder.graph(converter.top()).nodes) draft.builder.node(id).ownsBuffer = false;
  return Embedded{kKey, converter.top(), OpClass::kFusion};
}

absl::StatusOr<Embedded> addStableHlo(const Source& source, const NodeDef& node, ModuleDraft& draft) {
  constexpr std::string_view kKey = "module";
  const Source inner = sourceOf(source, node, kKey);
  if (inner.bytes.empty()) return Embedded{};
  const absl::StatusOr<GraphId> entry = addEmbeddedMlir(inner, draft.graphNames.take(node.name()) + "/", draft.builder);
  if (!entry.ok()) return keepUndecoded(inner, entry.status(), draft);
  return Embedded{kKey, *entry, OpClass::kCall};
}

}  // namespace

absl::StatusOr<Embedded> addEmbedded(const Source& source, const NodeDef& node, ModuleDraft& draft) {
  if (node.op() == "NeuronOp") return addNeuronGraph(source, node, draft);
  if (node.op() == "XlaCallModule") return addStableHlo(source, node, draft);
  return Embedded{};
}

}  // namespace opdiff::tf
