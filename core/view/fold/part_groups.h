// Groups nodes by the parts of the outline, at the first depth where those tell them apart.
#pragma once

#include <span>
#include <vector>

#include "core/view/fold/ranked_graph.h"

namespace opdiff {

struct PartGroup {
  PartId part = kWholeModel;
  std::vector<UnionNodeId> nodes;
};

// Each of `nodes` is in one group, and a group keeps their order. A part that holds most of them is divided further,
// while that leaves at most `mostGroups`.
std::vector<PartGroup> groupByPart(const RankedGraph& ranked, std::span<const UnionNodeId> nodes,
                                   std::size_t mostGroups);

}  // namespace opdiff
