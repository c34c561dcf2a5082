// A summary as JSON, in the form that docs/summary.md gives.
#pragma once

#include "core/summary/summary.h"
#include "core/write/json_writer.h"

namespace opdiff {

// As one object.
void writeSummary(const ModelSummary& summary, JsonWriter& json);

}  // namespace opdiff
