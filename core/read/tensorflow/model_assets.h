// Gives a model the contents of the files that it reads, and of those that travel with it.
#pragma once

#include <absl/status/statusor.h>

#include "core/graph/module_builder.h"
#include "core/read/model_folder.h"
#include "core/read/source.h"
#include "core/read/tensorflow/model_outline.h"

namespace opdiff::tf {

// Those in `assets` that it names. Without a folder they are withheld, with its error as the advice.
void addAssets(ModuleBuilder& builder, const ModelOutline& outline, const absl::StatusOr<const ModelFolder*>& folder,
               const Source& source);

// All in `assets.extra`, which no graph names: a server's warm-up requests, a map of labels.
void addExtraAssets(ModuleBuilder& builder, GraphId top, const ModelFolder& folder, const Source& source);

}  // namespace opdiff::tf
