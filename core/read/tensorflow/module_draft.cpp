#include "core/read/tensorflow/module_draft.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/read/tensorflow/op_traits.h"

namespace opdiff::tf {

std::string UniqueNames::take(std::string_view wanted) {
  const std::string plain(wanted);
  std::string name = plain;
  while (!repeats_.try_emplace(name, 0).second) name = plain + '#' + std::to_string(++repeats_[plain]);
  return name;
}

ModuleDraft::ModuleDraft(std::string format) : builder(kFamily, std::move(format)) {}

Graph ModuleDraft::namedGraph(std::string_view name, GraphKind kind, bool embedded) {
  return {
      .name = builder.intern(graphNames.take(name)), .stem = builder.intern(name), .kind = kind, .embedded = embedded};
}

Graph ModuleDraft::nextTopLevel(std::string_view place) {
  const bool isFirst = std::exchange(topLevelCount, topLevelCount + 1) == 0;
  Graph graph =
      namedGraph(isFirst || place.empty() ? "main" : "main (" + std::string(place) + ")", GraphKind::kTopLevel);
  graph.stem = builder.intern("main");
  annotate(graph, "place", place);
  return graph;
}

void ModuleDraft::annotate(Graph& graph, std::string_view key, std::string_view value) {
  if (!value.empty()) graph.attributes.push_back({builder.intern(key), builder.intern(value), Facet::kMetadata});
}

std::string ModuleDraft::mainOps(GraphId graph) {
  constexpr std::size_t kMostOps = 3;
  std::vector<std::string_view> ops;
  absl::flat_hash_map<std::string_view, int> counts;
  for (const NodeId id : builder.graph(graph).nodes) {
    const Node& node = builder.node(id);
    const bool isNamedCall = node.opClass == OpClass::kCall && !node.detail.empty();
    const bool computes = node.opClass == OpClass::kCompute || node.opClass == OpClass::kCollective;
    if (!computes && !isNamedCall) continue;
    const std::string_view op = (isNamedCall ? node.detail : node.op).view();
    if (++counts[op] == 1) ops.push_back(op);
  }
  std::ranges::stable_sort(ops, std::greater(), [&counts](std::string_view op) { return counts[op]; });
  std::string text;
  for (std::size_t i = 0; i < std::min(ops.size(), kMostOps); ++i) text.append(i > 0 ? ", " : "").append(ops[i]);
  return ops.size() > kMostOps ? text + ", …" : text;
}

}  // namespace opdiff::tf
