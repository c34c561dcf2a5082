// Decides how a large graph is drawn: which nodes as themselves, which in folds, and which folds stand open.
#pragma once

#include <vector>

#include "core/view/fold/folding.h"

namespace opdiff {

struct Cutting {
  // Of the calls that lead to the graph.
  BoxKey path = 0;
  // For the changes and their neighbours, in boxes.
  int room = 0;
  // The options' focus chooses the nodes instead.
  bool isFocused = false;
};

struct GraphCut {
  // In the order of their ranks, each frame before what lies in it.
  std::vector<NodeGroup> groups;
  std::vector<BoxKey> dissolvedKeys;
};

GraphCut cutGraph(const RankedGraph& ranked, const ViewOptions& options, const Cutting& cutting);

// One callee has many callers, so a box is known by the path of calls that leads to it.
BoxKey keyOfGroup(BoxKey path, const UnionGraph& graph, const std::vector<UnionNodeId>& nodes);

}  // namespace opdiff
