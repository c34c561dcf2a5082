// A model's layers: the convolutions, products and lookups that read a weight, and the precision that each runs in.
//
//   for (const LayerWeight& weight : weightsOfLayer(module, node)) print(weight.element->name);
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "core/graph/quantisation.h"

namespace opdiff {

struct LayerWeight {
  // The constant that holds it.
  NodeId node = kNone;
  // As they are stored, if the file gives them and else null, with their dimensions.
  std::shared_ptr<const Tensor> elements;
  std::vector<std::int64_t> dimensions;
  // The narrowest type that it has on its way to the layer. Never null.
  const ElementType* element = nullptr;
  // Of that type. If the constant holds floats, they are rounded by it when the model runs.
  std::optional<Quantisation> quantisation;
  // See OperandCoding.
  bool isTransposed = false;
  // It is rearranged before its scales apply, so they run along none of `dimensions`.
  bool hasLostAxis = false;
};

// Each signature of a model has its own node for a weight that is stored once.
class SharedWeights {
 public:
  // Whether it has been shown an equal weight in another graph.
  bool isRepeat(const Module& module, NodeId constant);

 private:
  absl::flat_hash_map<std::pair<Symbol, const Type*>, GraphId> homes_;
};

// Empty if the node is no layer. A bias is no weight.
std::vector<LayerWeight> weightsOfLayer(const Module& module, NodeId node);

// Each part is "float32", "bfloat16", "int8", "int4" or the like. Integers go by their width, signed or not.
struct Precision {
  std::string weights;
  std::string activations;
  // Of a weight's element.
  int bits = 0;

  // "int8", "weight-only int4", "int8 with int16 activations"
  std::string text() const;
  auto operator<=>(const Precision&) const = default;
};

// `weights` are the layer's, and not empty.
Precision precisionOf(const Module& module, NodeId layer, const std::vector<LayerWeight>& weights);
std::string precisionName(const ElementType& element);

// The attribute that holds a constant's value, or a variable's. Null for any other node.
const Attribute* valueAttributeOf(const Module& module, NodeId node);
// Its elements, however few. Null if they are no numbers, or the file withholds them.
std::shared_ptr<const Tensor> elementsOfConstant(const Module& module, NodeId node);
// The constant that a value is made of by wrappers, reshapes and the like, or kNone.
NodeId constantBehind(const Module& module, ValueRef value);

// The op whose result it clamps, or the layer to whose result it adds a bias. Else itself.
NodeId leaderOf(const Module& module, NodeId node);

// How many of a model's real numbers a constant holds, as floats or quantised. 0 for a scale, an index or a shape.
std::int64_t realElementsOf(const Module& module, NodeId constant);

// Of all constants with their scales and zero points, with narrow elements packed.
std::int64_t constantBytesOf(const Module& module);

}  // namespace opdiff
