// Groups nodes by name scope, at the first depth where the scopes tell them apart.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/view/fold/ranked_graph.h"

namespace opdiff {

struct ScopeGroup {
  // Of either side. The root for the nodes without a scope.
  Scope scope;
  std::vector<UnionNodeId> nodes;
};

// Each of `nodes` is in one group, and a group keeps their order. A scope that holds most of them is divided further.
std::vector<ScopeGroup> groupByScope(const RankedGraph& ranked, std::span<const UnionNodeId> nodes);

// Says where the nodes are: "block1", "block2 … block12", or the first and last node's names if they have no scopes.
std::string describeScopes(const RankedGraph& ranked, std::span<const UnionNodeId> nodes);

}  // namespace opdiff
