// Decodes the graphs that some ops carry in an attribute: a NeuronOp's GraphDef and an XlaCallModule's StableHLO.
#pragma once

#include <absl/status/statusor.h>

#include "core/read/source.h"
#include "core/read/tensorflow/module_draft.h"
#include "core/read/tensorflow/node_converter.h"

namespace opdiff::tf {

// Adds the graph that the node carries, if any. One that cannot be decoded gets a warning, and stays an attribute.
// Fails only on cancellation and past the limit on nodes.
absl::StatusOr<Embedded> addEmbedded(const Source& source, const NodeDef& node, ModuleDraft& draft);

}  // namespace opdiff::tf
