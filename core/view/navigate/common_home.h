// Where the nodes of several graphs can be seen in one picture: in the innermost graph that leads to all of them, with
// the callers on the way open.
#pragma once

#include <span>
#include <vector>

#include "core/view/viewed_modules.h"

namespace opdiff {

struct CommonHome {
  Sided<GraphId> graphs{kNone, kNone};
  std::vector<NodeRef> callers;
  // Those that lead to the first node and its partner.
  std::vector<NodeRef> callersOfFirst;
};

// A graph with several callers is entered through one that lies in `patch`. `nodes` must not be empty.
CommonHome commonHomeOf(const ViewedModules& viewed, std::span<const NodePair> nodes, std::span<const NodePair> patch);

}  // namespace opdiff
