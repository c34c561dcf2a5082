#include "core/read/tensorflow/module_draft.h"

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

}  // namespace opdiff::tf
