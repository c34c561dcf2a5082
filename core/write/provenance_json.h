// The members by which every JSON report says where something comes from.
#pragma once

#include "core/graph/provenance.h"
#include "core/write/json_writer.h"

namespace opdiff {

// Adds "scope" and "location" to an open object, and "stack", "borrowed_from", "old" and "backward" where they say
// something.
JsonWriter& writeProvenance(const Provenance& provenance, JsonWriter& json);

}  // namespace opdiff
