// What later stages need to know about TensorFlow's ops, attributes and names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/graph/module.h"

namespace opdiff::tf {

inline constexpr Family kFamily{"TensorFlow", NameTrust::kStable};

struct OpTraits {
  OpClass opClass = OpClass::kCompute;
  bool ownsBuffer = true;
  // For numbers. Adding strings is not.
  bool commutative = false;
  // Its `shape` attribute is the shape of its result.
  bool declaresShape = false;
  // The attribute that lists the shapes of its results.
  std::string_view shapesAttribute = "_output_shapes";
};

inline constexpr OpTraits kCallTraits{.opClass = OpClass::kCall, .ownsBuffer = false};

OpTraits traitsOf(std::string_view op);

// Whether a checkpoint holds the value of such a node.
bool isVariable(std::string_view op);

// The key to keep an attribute under: its own, unless its value makes it bookkeeping. `value` is as valueText writes
// it.
std::string_view keyFor(std::string_view key, std::string_view value);

Facet facetOf(std::string_view key, OpClass opClass);

// A function's name without the counters that tracing puts in it: "while_body" for "while_body_110".
std::string functionStem(std::string_view name);

}  // namespace opdiff::tf
