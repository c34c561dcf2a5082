// Where an op runs and keeps its result, from the attributes that XLA's front ends write.
#pragma once

#include "core/graph/cost_rules.h"

namespace opdiff::work {

// HLO and MLIR spell those attributes nearly alike, and a GraphDef gives Node::device.
Placement placementByAttributes(const Module& module, NodeId id);

}  // namespace opdiff::work
