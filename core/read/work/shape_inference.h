// Works out the shapes that a file leaves out or leaves open, for counting only: the module keeps the file's types. An
// open batch size counts as 1. Short lists of integers are followed too, since models compute their shapes from them.
//
//   const ShapeInference shapes(module, onnxShapeRule);
//   Tally op(module, node, &shapes);
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/read/work/tally.h"

namespace opdiff::work {

inline constexpr std::int64_t kOpenSize = -1;
// No size or attribute past this is believed, so the product of two cannot overflow.
inline constexpr std::int64_t kLargestSize = INT32_MAX;
inline constexpr std::size_t kMostFollowed = 64;

// One node as a rule of shapes sees it, with inputs by their position in the op's schema. As in any Tally, asking for
// what is missing marks it unknown, and its shapes and values are then dropped.
class ShapeStep : public Tally {
 public:
  ShapeStep(const ShapeInference& inference, NodeId node);

  bool has(std::size_t position) const;
  // Some sizes may be kOpenSize.
  Integers shape(std::size_t position);
  std::string_view elementOf(std::size_t position) const;
  // Null unless the input is a few integers, all known.
  const Integers* findValues(std::size_t position) const;
  Integers values(std::size_t position);
  // Of an attribute, or else of the input that newer versions of the op have instead. Empty if it has neither.
  Integers list(std::string_view key, std::size_t position);
  // Item `index` of an attribute.
  std::int64_t number(std::string_view key, std::int64_t usual, std::size_t index = 0);
  // An axis that may count from the end, as an index. Below `rank`, or else 0.
  std::size_t axis(std::int64_t number, std::size_t rank);
  // What the file says of its first result.
  std::optional<Integers> declaredShape() const;

  // By port.
  absl::InlinedVector<Integers, 1> shapes;
  // Of its first result, where it is not that of its first input.
  std::string_view element;
  std::optional<Integers> resultValues;

 private:
  const ShapeInference& inference_;
};

using ShapeRule = void (*)(ShapeStep& op);

class ShapeInference {
 public:
  // `ruleOf` gives null for an op without a rule.
  ShapeInference(const Module& module, ShapeRule (*ruleOf)(const Module& module, NodeId node));

  const InputSizes& inputs() const { return inputs_; }
  // As the module's.
  std::span<const Type* const> types(NodeId node) const;
  const Type* typeOf(ValueRef value) const;

 private:
  friend class ShapeStep;

  std::optional<Integers> shapeOf(const Type* type) const;
  const Type* typeWith(std::string_view element, const Integers& shape);
  void sizeInputs();
  void readValues(NodeId constant);
  void infer(NodeId node, ShapeRule rule);

  const Module& module_;
  InputSizes inputs_;
  // Empty if the batch has no name, or is not open.
  std::string_view batchName_;
  SymbolTable symbols_;
  TypeTable table_;
  // By node. Empty where the file's are all there is.
  std::vector<absl::InlinedVector<const Type*, 1>> types_;
  // Of a node's first result.
  absl::flat_hash_map<NodeId, Integers> values_;
};

// Each node's work, as `count` gives it with the inferred shapes.
ModuleWork workWith(const ShapeInference& shapes, const Module& module, void (*count)(Tally& op));

}  // namespace opdiff::work
