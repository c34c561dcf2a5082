// Quantisation in ONNX, where no type has it: QuantizeLinear and DequantizeLinear around plain ops, ops that take their
// scales as inputs, the chain that dynamic quantisation makes of a product, and ONNX Runtime's packed weights.
#pragma once

#include "core/graph/quantisation.h"

namespace opdiff::onnx {

extern const QuantisationRules kQuantisationRules;

}  // namespace opdiff::onnx
