// Which nodes a sketch shows on each side: a few of the patch's own, and a neighbour above and below them.
#pragma once

#include <span>
#include <vector>

#include "core/summary/sketch.h"

namespace opdiff {

// The nodes that one box stands for, the most telling first.
using Bunch = std::vector<NodeId>;

struct SketchColumn {
  NodeId source = kNone;
  // From the top.
  std::vector<Bunch> own;
  NodeId user = kNone;
};

Sided<SketchColumn> columnsOfPatch(const SummarySubject& subject, std::span<const NodePair> patch);

// Each stands for edges of the graph, which may pass through plumbing.
std::vector<Sketch::Arrow> arrowsBetween(const ViewedModules& viewed, Side side, const std::vector<Bunch>& bunches);

}  // namespace opdiff
