// Orders units so that arcs point forwards and what belongs together stays together.
#pragma once

#include <span>
#include <vector>

#include "core/view/fold/scopes.h"

namespace opdiff {

using Run = std::vector<UnitId>;

// Each run holds units of one group, and a group is cut into several only where the arcs force it.
std::vector<Run> runsByScope(const Outline& outline, const std::vector<ScopeGroup>& groups);

// As near to the file's order as the arcs allow. A compiler prints one layer after another.
Run inFileOrder(const Outline& outline, std::span<const UnitId> units);

}  // namespace opdiff
