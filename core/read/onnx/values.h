// Finds the values that one graph's nodes name.
//
// A subgraph may use any value of the graphs around it. Each such value becomes a synthetic parameter of the subgraph,
// after its own and in the order of first use, as in an MLIR region; see core/graph/borders.h.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/text_map.h"
#include "core/graph/module_builder.h"

namespace opdiff::onnx {

struct Value {
  // The node is kNone for an input that is omitted.
  ValueRef source;
  // Null if it is unknown.
  const Type* type = nullptr;
  // The text of its elements, if they are known before the model runs.
  Symbol constant;
};

// Names must outlive it.
class Values {
 public:
  // `outer` is null unless the graph is a subgraph.
  Values(ModuleBuilder& builder, GraphId graph, Values* outer) : builder_(builder), graph_(graph), outer_(outer) {}

  void reserve(std::size_t count) { byName_.reserve(count); }
  // The graph's next own parameter. All must come before the first find.
  std::int32_t takePosition() { return parameterCount_++; }
  // False if the name was taken. It then means this value.
  bool define(std::string_view name, const Value& value) { return byName_.insert_or_assign(name, value).second; }
  // Null unless this graph has it already.
  Value* findOwn(std::string_view name);

  // A name that nothing defines gets a dangling node and a warning.
  Value find(std::string_view name);
  // What the captured parameters stand for, in the graph around.
  std::span<const ValueRef> captured() const { return captured_; }

 private:
  ModuleBuilder& builder_;
  GraphId graph_;
  Values* outer_;
  TextMap<Value> byName_;
  std::int32_t parameterCount_ = 0;
  std::vector<ValueRef> captured_;
};

}  // namespace opdiff::onnx
