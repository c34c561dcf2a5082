// How much a rewrite tells, by which the summary, the folds and the camera choose what to show first. What happens to a
// convolution or a collective outweighs what happens to elementwise ops, and scalars, tuples and constants count for
// nothing.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

// How much this node says about a model. 0 for plumbing. It `contracts` if it is a convolution, a matrix product or the
// like, or holds one.
double weightOfNode(const Module& module, NodeId node, bool contracts);

// Whether it differs only in its inputs, or is a tuple, a call or a loop that stays one and hands on other values.
bool onlyFollows(const Diff& diff, NodePair pair);

struct RewriteWeight {
  // The patch that shows it best.
  std::span<const NodePair> instance;
  // By its heaviest op, and less so by its size and its number of patches.
  double score = 0;
  // It touches nothing that computes on arrays, or only follows from the edits.
  bool isPlumbing = false;
};

class RewriteWeigher {
 public:
  // `diff` must outlive it.
  RewriteWeigher(const Diff& diff, std::function<bool(NodeRef)> contracts);

  // Looks at its first few patches only.
  RewriteWeight weigh(const Rewrite& rewrite) const;

 private:
  double shareOfEdit(NodePair pair) const;
  double weightOfPatch(std::span<const NodePair> patch) const;

  const Diff& diff_;
  std::function<bool(NodeRef)> contracts_;
  bool standsInGroups_;
};

// All the diff's, by their scores, with plumbing last.
std::vector<const Rewrite*> weightiestRewrites(const Diff& diff);

}  // namespace opdiff
