// What later stages need to know about TensorFlow's ops, attributes and names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/graph/module.h"
#include "core/read/work/rules.h"

namespace opdiff::tf {

inline constexpr Family kFamily{"TensorFlow", NameTrust::kStable, &work::kTensorFlowRules, &work::kFrameworkWrappers};

struct OpTraits {
  OpClass opClass = OpClass::kCompute;
  bool ownsBuffer = true;
  // For numbers. Adding strings is not.
  bool commutative = false;
  // Its `shape` attribute is the shape of its result.
  bool declaresShape = false;
  External external = External::kNothing;
  // Its `shared_name` is one that Python made up, from an address, a path or a counter.
  bool isTable = false;
  // The attribute that lists the shapes of its results.
  std::string_view shapesAttribute = "_output_shapes";
};

inline constexpr OpTraits kCallTraits{.opClass = OpClass::kCall, .ownsBuffer = false};

OpTraits traitsOf(std::string_view op);

// Whether a checkpoint holds the value of such a node.
bool isVariable(std::string_view op);

inline bool entersFrame(std::string_view op) { return op == "Enter" || op == "RefEnter"; }

// In these, `value` is as valueText writes it, and `op` is empty for the attributes of a function or an argument.

// The key to keep an attribute under: its own, unless its value makes it bookkeeping.
std::string_view keyFor(std::string_view key, std::string_view value);
Facet facetOf(std::string_view op, const OpTraits& traits, std::string_view key, std::string_view value);
// Whether a `_gradient_op_type` is that of a tf.custom_gradient, and so holds a counter.
bool isCustomGradient(std::string_view value);
// Whether a `_user_specified_name` is the number that tracing gives to a captured value.
bool isCaptureNumber(std::string_view value);
// Whether it is what ops call an operand that is a resource: "resource", "input_5".
bool isOperandName(std::string_view value);

// A function's name without the counters that tracing puts in it: "while_body" for "while_body_110".
std::string functionStem(std::string_view name);
// "step" for "__inference_step": a tracer's prefix is one word behind two underscores.
std::string_view withoutTracerPrefix(std::string_view stem);

}  // namespace opdiff::tf
