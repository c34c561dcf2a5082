// Turns a subgraph's operators into nodes and its tensors into edges. A tensor that no operator makes becomes a
// synthetic node: an input, a constant or a variable.
#pragma once

#include <absl/status/status.h>

#include "core/read/tflite/model_file.h"
#include "core/read/tflite/signatures.h"
#include "core/read/tflite/tensors.h"

namespace opdiff::tflite {

// The builder must have a graph for each subgraph, with the same number.
absl::Status readSubgraph(const ModelFile& file, GraphId id, const Interface& interface, TensorReader& tensors,
                          ModuleBuilder& builder);

}  // namespace opdiff::tflite
