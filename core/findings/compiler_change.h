// What to say of two compilations of one program.
#pragma once

#include <absl/status/statusor.h>

#include <stop_token>
#include <string>

#include "core/dump/program_costs.h"
#include "core/graph/side.h"

namespace opdiff {

// "xla_cpu_enable_fast_math: default → true", or the names alone where that would be long. Empty unless both dumps
// record their options.
std::string changedOptionsText(const Sided<CostedProgram>& programs);

// "at the pass fusion", where the dumps have every pass. Else what can be said without, or nothing.
absl::StatusOr<std::string> whereCompilersPart(const Sided<CostedProgram>& programs, const std::stop_token& stop);

}  // namespace opdiff
