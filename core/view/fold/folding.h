// Cuts a graph into groups that can each be drawn as one box.
//
// A group is convex: no path leaves it and comes back. Folding thus never makes a cycle, and the folded picture reads
// from top to bottom as the whole one does.
#pragma once

#include <string>
#include <vector>

#include "core/view/fold/ranked_graph.h"

namespace opdiff {

// What becomes one box: a single node, or a fold of several.
struct NodeGroup {
  // By rank.
  std::vector<UnionNodeId> nodes;
  // These are set once it is to be drawn: as in its box, and for a fold as in its Fold.
  BoxKey key = 0;
  BoxKey unfoldedFrom = 0;
  std::string title;
  std::string gist;
  // It is a frame round the groups that name it as theirs.
  bool isOpen = false;
  // The index of the open group that it lies in, or kNone.
  std::uint32_t frame = kNone;
};

// The nodes that are not shown: those before the shown ones, between them, and after them.
std::vector<NodeGroup> foldAround(const RankedGraph& ranked, const std::vector<bool>& shown);

// At most `mostGroups`, cut by the outline's parts or, within one part, by rank into pieces of about `leastNodes` or
// more.
std::vector<NodeGroup> cutInto(const RankedGraph& ranked, const NodeGroup& group, std::size_t mostGroups,
                               std::size_t leastNodes);

// What a group of two or more nodes opens into: its nodes one by one if they are few, else smaller groups.
std::vector<NodeGroup> unfold(const RankedGraph& ranked, const NodeGroup& group, std::size_t mostGroups);

}  // namespace opdiff
