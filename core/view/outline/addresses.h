// Where each node's name says that it belongs: its loops, its phase, and its scopes or else its source functions.
#pragma once

#include <vector>

#include "core/view/outline/draft.h"
#include "core/view/outline/flow.h"

namespace opdiff {

struct Addresses {
  // By node; kNone unless it is a step. A loop's node lies in the loop.
  std::vector<DraftId> ofNodes;
  // By outer graph: that of its nodes whose names say nothing.
  std::vector<DraftId> ofGraphs;
  // By node: the compiler made it, in a module whose other nodes have names.
  std::vector<bool> isUnnamed;
  // How many steps have a scope or a function to go by.
  std::size_t namedSteps = 0;
};

// Adds the parts that it names to `tree`.
Addresses addressesOf(const Flow& flow, DraftTree& tree);

}  // namespace opdiff
