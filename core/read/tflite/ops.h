// What later stages need to know about TensorFlow Lite's ops.
#pragma once

#include <span>
#include <string_view>

#include "core/graph/module_builder.h"

namespace opdiff::tflite {

extern const Family kFamily;

// Before the name of a TensorFlow op that a model runs through the Flex delegate.
inline constexpr std::string_view kFlexPrefix = "Flex";

struct OpTraits {
  OpClass opClass = OpClass::kCompute;
  Law law = Law::kNothing;
  Purity purity = Purity::kPartial;
  Effect effect = Effect::kPure;
  Binding binding = Binding::kOpaque;
  bool commutative = false;
};

inline constexpr OpTraits kUnknownOp{.purity = Purity::kWrites, .effect = Effect::kWrites};

// `op` is a name in the schema.
OpTraits traitsOfBuiltin(std::string_view op);
OpTraits traitsOfCustom(std::string_view code);

// Fills in what the node means and what its box shows. `isQuantised` says that an operand or a result is.
void applyTraits(const OpTraits& traits, bool isQuantised, std::span<Attribute> attributes, Node& node,
                 ModuleBuilder& builder);

}  // namespace opdiff::tflite
