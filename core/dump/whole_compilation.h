// The two steps that show all that a compiler did to a module.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <stop_token>

#include "core/dump/step_reader.h"
#include "core/dump/timeline.h"
#include "core/graph/side.h"

namespace opdiff {

// The last step that can be read, after the first of its family. That is the compiler's own first, whose names go on
// into the last, and not JAX's StableHLO. Both are one step if there is no such first. They are left in `cache`.
// Fails if no step can be read.
absl::StatusOr<Sided<std::size_t>> wholeCompilationOf(const Timeline& timeline, StepCache& cache,
                                                      const std::stop_token& stop = {});

}  // namespace opdiff
