#include "core/read/tensorflow/containers.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/read/tensorflow/entry.h"
#include "core/read/tensorflow/op_table.h"

namespace opdiff::tf {
namespace {

constexpr Field kMapKey{"key", 1};
constexpr Field kMapValue{"value", 2};

// Tensor names by the keys that callers use.
using Tensors = std::map<std::string, std::string>;

struct Signature {
  Tensors inputs;
  Tensors outputs;
};

using Signatures = std::map<std::string, Signature>;

Tensors tensorsOf(const RawMessage& signature, Field field) {
  Tensors tensors;
  for (const RawMessage& entry : signature.children(field)) {
    tensors[entry.string(kMapKey)] = entry.child(kMapValue).string({"name", 1});
  }
  return tensors;
}

Signatures signaturesOf(const RawMessage& metaGraph) {
  Signatures signatures;
  for (const RawMessage& entry : metaGraph.children({"signature_def", 5})) {
    const RawMessage signature = entry.child(kMapValue);
    signatures[entry.string(kMapKey)] = {tensorsOf(signature, {"inputs", 1}), tensorsOf(signature, {"outputs", 2})};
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

void ContainerReader::addMetaGraph(std::string_view body, std::string_view place) {
  constexpr Field kGraphDef{"graph_def", 2};
  const RawMessage metaGraph(file_, body);
  if (!metaGraph.has(kGraphDef)) return;
  const RawMessage metaInfo = metaGraph.child({"meta_info_def", 1});
  std::vector<std::string> tags = metaInfo.strings({"tags", 4});
  std::ranges::sort(tags);
  const std::string where = tags.empty() ? std::string(place) : within(place, "tags " + absl::StrJoin(tags, " "));
  const GraphId top = addTopLevel(metaGraph.bodyOf(kGraphDef), where, opsMissingFromTable(metaInfo));
  if (top == kNone) return;

  Graph& graph = draft_.builder.graph(top);
  draft_.annotate(graph, "tensorflow_version", metaInfo.string({"tensorflow_version", 5}));
  const Signatures signatures = signaturesOf(metaGraph);
  for (const auto& [name, signature] : signatures) {
    draft_.annotate(graph, "signature " + name, signatureText(signature));
  }

  // Only TensorFlow 2 writes an object graph, and its top-level graph does no more than call functions.
  const bool isPlumbing = metaGraph.has({"object_graph_def", 7});
  proposeEntry(isPlumbing ? findModel(draft_, top, servedTensors(signatures)) : top);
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
                                     std::span<const std::string_view> ops) {
  if (!file_.status().ok() || (repeats_ == Repeats::kSkip && !added_.insert(graphDef).second)) return kNone;
  const absl::StatusOr<GraphId> top = reader_.add(graphDef, draft_.nextTopLevel(place), ops);
  file_.fail(top.status());
  return top.value_or(kNone);
}

void ContainerReader::proposeEntry(GraphId graph) {
  if (entry_ == kNone) entry_ = graph;
}

}  // namespace opdiff::tf
