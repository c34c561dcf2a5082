// Ties the parameters of a model's functions to the variables, tables and constants that they stand for.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <string>
#include <vector>

#include "core/graph/module.h"
#include "core/read/tensorflow/meta_graph.h"
#include "core/read/tensorflow/restores.h"

namespace opdiff::tf {

struct Captures {
  // The top-level node by parameter. No two parameters of a function have the same.
  absl::flat_hash_map<NodeId, NodeId> tied;
  // By function: the paths of the objects that it captures, and that do not say which node they are.
  std::map<GraphId, std::vector<std::string>> untied;
  // By variable.
  absl::flat_hash_map<NodeId, const ObjectGraph::Object*> objects;
  // Keras saves each weight twice. This has the copy that the signatures use by the one that they do not.
  absl::flat_hash_map<NodeId, NodeId> spares;
};

// `nodes` has the top-level nodes by name.
Captures findCaptures(const Module& module, const MetaGraph& metaGraph, const Restores& restores,
                      const absl::flat_hash_map<std::string_view, NodeId>& nodes);

}  // namespace opdiff::tf
