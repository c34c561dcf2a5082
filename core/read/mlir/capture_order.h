// Orders the values that a region takes from outside.
//
// MLIR gives them no position, but the model needs one to tie each to its value. Any order is sound. This one does not
// depend on the order of a file's lines, or of a commutative op's operands: arguments come first, as they are declared,
// and then results, as a walk from the region's terminator up its operands meets them.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <tuple>
#include <vector>

#include "core/base/hash.h"
#include "core/graph/module_builder.h"
#include "core/read/mlir/node_writer.h"
#include "core/read/mlir/program.h"

namespace opdiff::mlir {

// For one function, whose operations have all been written.
class CaptureOrder {
 public:
  CaptureOrder(ModuleBuilder& builder, NodeWriter& writer) : builder_(builder), writer_(writer) {}

  // `captured` are definitions. The regions inside `region` must have been sorted before, and their lists must last.
  void sort(GraphId graph, const Region& region, std::vector<const Value*>& captured);

 private:
  using Values = std::vector<const Value*>;

  // How far up a value is looked at, in turn. The last look takes in attributes.
  static constexpr std::array kDepths{0, 1, 2, 4, 8, 12, 12};

  void walkFrom(const Operation& root, GraphId graph);
  void pushOperands(const Operation& operation);
  // Nearer differences decide first, so that an edit far above does not change the order.
  template <typename Term>
  bool precedes(const Term& a, const Term& b);
  Hash outline(const Value& value, int depth, bool withAttributes);
  Hash outline(const Operation& operation, int depth, bool withAttributes);
  Hash outlineOfOperands(const Operation& operation, int depth, bool withAttributes);
  Hash attributesHash(const Operation& operation);
  bool commutes(const Operation& operation);

  ModuleBuilder& builder_;
  NodeWriter& writer_;
  // Of the regions sorted so far.
  absl::flat_hash_map<const Region*, const Values*> captured_;
  absl::flat_hash_map<std::tuple<const Operation*, int, bool>, Hash> outlines_;

  // Of the walk in hand.
  absl::flat_hash_set<const Operation*> walked_;
  absl::flat_hash_map<const Value*, std::size_t> ranks_;
  Values pending_;
};

}  // namespace opdiff::mlir
