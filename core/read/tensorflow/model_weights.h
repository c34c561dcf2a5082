// Gives a model's variables their values from its checkpoint.
#pragma once

#include <absl/status/statusor.h>

#include "core/graph/module_builder.h"
#include "core/read/tensorflow/model_outline.h"
#include "core/read/tensorflow/tensor_bundle.h"

namespace opdiff::tf {

// Without a bundle they are withheld, with its error as the advice.
void addWeights(ModuleBuilder& builder, const ModelOutline& outline, const absl::StatusOr<TensorBundle>& bundle,
                const Source& source);

}  // namespace opdiff::tf
