#include "core/read/tensorflow/containers.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/read/tensorflow/entry.h"
#include "core/read/tensorflow/interface.h"
#include "core/read/tensorflow/op_table.h"

namespace opdiff::tf {
namespace {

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
  constexpr Field kGraphDef{"graph_def", 2};
  const RawMessage metaGraph(file_, body);
  if (!metaGraph.has(kGraphDef)) return kNone;
  const RawMessage metaInfo = metaGraph.child({"meta_info_def", 1});
  std::vector<std::string> tags = metaInfo.strings({"tags", 4});
  std::ranges::sort(tags);
  const std::string where = tags.empty() ? std::string(place) : within(place, "tags " + absl::StrJoin(tags, " "));
  MetaGraph outline = outlineMetaGraph(metaGraph);
  SaverChoices& saver = outline.saver;
  if (outline.hasObjects) saver = SaverChoices(metaGraph, outline.objects.hasUnorderedVariables());
  for (const MetaGraph::Asset& asset : outline.assets) saver.addAssetNode(asset.node);
  const GraphId top = addTopLevel(metaGraph.bodyOf(kGraphDef), where, opsMissingFromTable(metaInfo), saver);
  if (top == kNone) return kNone;
  outline.top = top;
  outline.end = static_cast<GraphId>(builder().graphCount());

  Graph& graph = builder().graph(top);
  draft_.annotate(graph, "tensorflow_version", metaInfo.string({"tensorflow_version", 5}));
  // A loader picks a MetaGraph by them.
  if (!tags.empty()) graph.attributes.push_back(containerAttribute(builder(), "tags", tags, Facet::kInterface));
  if (outline.hasObjects)
    graph.attributes.push_back(containerAttribute(builder(), "shared_names", saver.sharedNames()));
  proposeEntry(attachInterface(metaGraph, outline, draft_));
  metaGraphs_.push_back(std::move(outline));
  return top;
}

void ContainerReader::addSavedModel(std::string_view body) {
  for (const std::string_view metaGraph : RawMessage(file_, body).bodies({"meta_graphs", 2}))
    addMetaGraph(metaGraph, "");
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

absl::StatusOr<Module> ContainerReader::finish(std::string_view whyEmpty, ModelLayout layout) && {
  OPDIFF_RETURN_IF_ERROR(file_.status());
  if (entry_ == kNone) return file_.source().error(whyEmpty);
  draft_.builder.setEntry(entry_);
  return completeModel(std::move(draft_.builder).finish(), metaGraphs_, layout, file_.source());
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
