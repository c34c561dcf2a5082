// Each family's cost rules. docs/costs/work.md lists them.
#pragma once

#include "core/graph/cost_rules.h"

namespace opdiff::work {

extern const CostRules kHloRules;
extern const CostRules kLiteRules;
extern const CostRules kMlirRules;
extern const CostRules kOnnxRules;
extern const CostRules kTensorFlowRules;

// For TensorFlow and MLIR alike, since each can hold the other's ops.
extern const QuantisationRules kFrameworkWrappers;

}  // namespace opdiff::work
