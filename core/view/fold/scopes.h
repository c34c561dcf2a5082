// Groups units by name scope, at the first depth where the scopes tell them apart.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/view/fold/outline.h"

namespace opdiff {

struct ScopeGroup {
  // Of either side. The root for the units without a scope.
  Scope scope;
  std::vector<UnitId> units;
};

// Each of `units` is in one group, and a group keeps their order. A scope that holds most of them is divided further.
std::vector<ScopeGroup> groupByScope(const Outline& outline, std::span<const UnitId> units);

// Says where the units are: "block1", "block2 … block12", or the first and last node's names if they have no scopes.
std::string describeScopes(const Outline& outline, std::span<const UnitId> units);

}  // namespace opdiff
