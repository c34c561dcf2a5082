// Makes a Module of a model: its graph as "main", its subgraphs, and its local functions.
#pragma once

#include <absl/status/statusor.h>

#include "core/read/onnx/draft.h"

namespace opdiff::onnx {

// It uses the draft up.
absl::StatusOr<Module> convertModel(const ModelProto& model, Draft& draft);

}  // namespace opdiff::onnx
