// What a reader knows of quantisation: how stored numbers map to real ones, and which ops only convert between the two.
// It hangs these rules on its Family. A layer needs no rule: it is an op of OpKind::kContraction, or a lookup, that
// reads a weight.
//
//   if (wrapperOf(module, node) != Wrapper::kNone) value = module.dataInputs(node).front().source();
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/graph/element_type.h"
#include "core/graph/module.h"

namespace opdiff {

// real = scale × (stored − zero point).
struct Quantisation {
  // One for the whole tensor, or one for each index along `axis`. With blocks, they have the tensor's shape, but for
  // `axis`, where there is one for each block. Null if they are only known when the model runs.
  std::shared_ptr<const Tensor> scales;
  // One for all, or as many as there are scales. Null for zeros.
  std::shared_ptr<const Tensor> zeroPoints;
  // A negative one counts from the last.
  std::int64_t axis = 0;
  // How many neighbours along `axis` share a scale. 0 without blocks.
  std::int64_t blockSize = 0;
};

// An op whose first result stands for the same real numbers as its first operand. Its other operands and results are
// scales and the like.
enum class Wrapper : std::uint8_t {
  kNone,
  kQuantize,      // to integers, also from others, and also by a scale that it works out itself
  kDequantize,    // from integers or from narrow floats
  kFakeQuantize,  // both at once: it rounds, and gives floats
  kCast,          // between types of floats
};

// The op that works on floats as a quantised one does on integers: Conv for QLinearConv.
struct FloatForm {
  // Empty if the node is no such op. It outlives the module.
  std::string_view op;
  // The node's slots that hold that op's operands, in its order. The others hold scales and the like.
  std::vector<std::int32_t> slots;
  Law law = Law::kNothing;
};

// How an op reads an operand whose type does not say it all.
struct OperandCoding {
  // What the elements are, or what a wrapper makes of them. Null if the op does not say.
  const ElementType* element = nullptr;
  std::optional<Quantisation> quantisation;
  // Set if the operand packs several elements into each of its own: the elements, and their dimensions.
  std::shared_ptr<const Tensor> unpacked;
  std::vector<std::int64_t> dimensions;
  // It is a matrix, with rows and columns the other way round than in a plain product.
  bool isTransposed = false;
};

// All but the first may be null.
struct QuantisationRules {
  Wrapper (*wrapper)(const Module& module, NodeId node);
  FloatForm (*floatForm)(const Module& module, NodeId node) = nullptr;
  // For a wrapper, slot 0 gives the coding of the integers that it reads or makes.
  OperandCoding (*coding)(const Module& module, NodeId node, std::int32_t slot) = nullptr;
  // It only limits its first operand to a range, as a ReLU does, so a quantiser may leave that to the integers' range.
  bool (*clamps)(const Module& module, NodeId node) = nullptr;
};

inline Wrapper wrapperOf(const Module& module, NodeId node) {
  const QuantisationRules* rules = module.family().quantisation;
  return rules == nullptr || module.dataInputs(node).empty() ? Wrapper::kNone : rules->wrapper(module, node);
}

inline FloatForm floatFormOf(const Module& module, NodeId node) {
  const QuantisationRules* rules = module.family().quantisation;
  return rules == nullptr || rules->floatForm == nullptr ? FloatForm() : rules->floatForm(module, node);
}

inline bool isClamp(const Module& module, NodeId node) {
  const QuantisationRules* rules = module.family().quantisation;
  return rules != nullptr && rules->clamps != nullptr && !module.dataInputs(node).empty() &&
         rules->clamps(module, node);
}

inline OperandCoding codingOf(const Module& module, NodeId node, std::int32_t slot) {
  const QuantisationRules* rules = module.family().quantisation;
  return rules == nullptr || rules->coding == nullptr ? OperandCoding() : rules->coding(module, node, slot);
}

}  // namespace opdiff
