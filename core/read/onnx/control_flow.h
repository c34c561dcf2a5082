// How If, Loop and Scan run their subgraphs.
//
//   Loop(count, condition, N carried) -> (N, K stacked), whose body is (iteration, condition, N) -> (condition, N, K)
//   Scan(N carried, M scanned) -> (N, K stacked), whose body is (N, M) -> (N, K)
#pragma once

#include <span>

#include "core/graph/module_builder.h"
#include "core/read/onnx/node_attributes.h"
#include "core/read/onnx/values.h"

namespace opdiff::onnx {

// A node that has subgraphs.
struct Owner {
  NodeId id = kNone;
  // Empty unless the table has it.
  Symbol op;
  // By position.
  std::span<const Value> inputs;
  const NodeAttributes* attributes = nullptr;
};

// A subgraph that has been converted.
struct Body {
  GraphId graph = kNone;
  std::span<const Value> inputs;
  std::span<const Value> outputs;
};

// The text of a Loop's condition when it starts. Empty if that is not known, or it is no Loop.
Symbol firstCondition(const Owner& owner, ModuleBuilder& builder);

// Makes it a callee, and gives a loop its trip count if that is fixed.
void bindSubgraph(const Owner& owner, Symbol role, const Body& body, ModuleBuilder& builder);

}  // namespace opdiff::onnx
