// Names a fold after the parts of the outline that it covers.
#pragma once

#include <span>
#include <string>

#include "core/view/fold/ranked_graph.h"

namespace opdiff {

// "some of attention", "block_8 … predictions" or "backward · block_1 · ffn". Printable.
std::string titleOfFold(const RankedGraph& ranked, std::span<const UnionNodeId> nodes);

// By its weightiest op: "Conv2D, …".
std::string titleByOps(const RankedGraph& ranked, std::span<const UnionNodeId> nodes);

}  // namespace opdiff
