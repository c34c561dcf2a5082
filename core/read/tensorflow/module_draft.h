// What the GraphDefs of one file share while they are added to one module.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"

namespace opdiff::tf {

// Hands out each name once. A later asker gets "name#1", "name#2".
class UniqueNames {
 public:
  std::string take(std::string_view wanted);

 private:
  absl::flat_hash_map<std::string, int> repeats_;
};

struct ModuleDraft {
  struct Call {
    NodeId caller = kNone;
    GraphId callee = kNone;
  };

  explicit ModuleDraft(std::string format);

  // An empty graph to be added. Its stem is the name as it was asked for.
  Graph namedGraph(std::string_view name, GraphKind kind, bool embedded = false);
  // `place` tells people which one it is. The first is "main", and a later one "main (partition 1)".
  Graph nextTopLevel(std::string_view place = {});
  // Adds a metadata attribute, unless the value is empty.
  void annotate(Graph& graph, std::string_view key, std::string_view value);

  // What a graph computes, for the detail of the node that holds it: "MatMul, BiasAdd, Relu". The commonest come first.
  std::string mainOps(GraphId graph);

  ModuleBuilder builder;
  UniqueNames graphNames;
  // In the order of the callers' ids.
  std::vector<Call> calls;
  int topLevelCount = 0;
  // How many attributes enclose the graph that is being added.
  int embeddingDepth = 0;
};

}  // namespace opdiff::tf
