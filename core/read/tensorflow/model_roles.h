// What each node is to its model: a variable with a name, an argument that stands for one, a part of the saver.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <utility>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/tensorflow/model_outline.h"

namespace opdiff::tf {

class ModelRoles {
 public:
  // `outline` must outlive it.
  ModelRoles(const Module& module, const ModelOutline& outline);

  // The builder must go on with that module.
  void addTo(ModuleBuilder& builder) const;

 private:
  void findCheckpointing(const Module& module);
  void describeVariable(ModuleBuilder& builder, NodeId id) const;
  void listUntied(ModuleBuilder& builder) const;

  const ModelOutline* outline_;
  absl::flat_hash_map<NodeId, Symbol> shapes_;
  std::vector<NodeId> checkpointing_;
  std::vector<std::pair<NodeId, GraphId>> calls_;
};

}  // namespace opdiff::tf
