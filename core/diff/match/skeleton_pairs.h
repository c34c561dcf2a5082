// From the pairs of two skeletons to those of their programs.
#pragma once

#include "core/diff/match/skeleton.h"
#include "core/diff/matching.h"

namespace opdiff {

// Whether so many ops are still free on both sides that growth alone would go astray.
bool needsSkeletons(const Matching& matching);

// Whether growth has kept the wiring even so, as when a pass only changes every shape.
bool keepsMostEdges(const Matching& matching);

// Paired nodes of two skeletons, by their members.
class SkeletonPairs {
 public:
  SkeletonPairs() = default;
  SkeletonPairs(const Sided<const Skeleton*>& skeletons, const Matching& ofSkeletons);

  bool empty() const { return pairs_.empty(); }
  // Replaces the pairs that structure has made.
  void apply(Matching& matching) const;
  // Marks the members that are still free as copied from, or merged into, the other side's, and notes each call's ops.
  void markClones(Matching& matching) const;

 private:
  struct Pair {
    Sided<std::vector<NodeId>> members;
    // On the side before.
    std::vector<NodeId> calls;
    Evidence evidence;
  };

  std::vector<Pair> pairs_;
};

}  // namespace opdiff
