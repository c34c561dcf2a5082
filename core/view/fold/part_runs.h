// Orders nodes so that edges point forwards and what belongs together stays together.
#pragma once

#include <span>
#include <vector>

#include "core/view/fold/part_groups.h"

namespace opdiff {

using Run = std::vector<UnionNodeId>;

// Each run holds nodes of one group, and a group is cut into several only where the edges force it.
std::vector<Run> runsByPart(const RankedGraph& ranked, const std::vector<PartGroup>& groups);

// As near to the file's order as the edges allow. A compiler prints one layer after another.
Run inFileOrder(const RankedGraph& ranked, std::span<const UnionNodeId> nodes);

}  // namespace opdiff
