// Works out which nodes read or write state that no edge shows, so that their order counts.
//
// An op has the effect of its prototype, or writes if it is handed a reference, and also has the effects of its regions
// and callees. An op that a token or a dataflow graph orders has none.
#pragma once

#include <utility>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/mlir/program.h"

namespace opdiff::mlir {

class Effects {
 public:
  explicit Effects(ModuleBuilder& builder) : builder_(builder) {}

  // `node` has its prototype's effect.
  void addOperation(NodeId node, const Operation& operation) {
    if (operation.name->mayFollowReferences || builder_.node(node).effect != Effect::kPure) examine(node, operation);
  }
  void addCallee(NodeId caller, GraphId callee) { calls_.emplace_back(callee, caller); }
  // For a node whose place means nothing, whatever it does.
  void exempt(NodeId node) { exempt_.push_back(node); }

  // Passes the effects on to the callers.
  void finish();

 private:
  void examine(NodeId node, const Operation& operation);

  ModuleBuilder& builder_;
  // Those with an effect that their graphs have yet to learn of.
  std::vector<NodeId> pending_;
  std::vector<std::pair<GraphId, NodeId>> calls_;
  std::vector<NodeId> exempt_;
};

}  // namespace opdiff::mlir
