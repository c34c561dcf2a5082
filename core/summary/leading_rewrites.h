// Which rewrites tell the most. What a rewrite does to a convolution or a collective outweighs what it does to
// elementwise ops, and what it does to scalars, tuples and constants counts for nothing.
#pragma once

#include <span>
#include <vector>

#include "core/summary/subject.h"

namespace opdiff {

struct LeadingRewrite {
  const Rewrite* rewrite = nullptr;
  // The patch that shows it best.
  std::span<const NodePair> instance;
  // In the subject's metric, where that is known.
  std::optional<std::int64_t> growth;
  // It touches nothing that computes on arrays.
  bool isPlumbing = false;
};

// All the diff's, the most telling first: where the change starts, what costs the most, and then by weight and number.
// Among the first few, each group gets its turn.
std::vector<LeadingRewrite> leadingRewritesOf(const SummarySubject& subject);

// How much this node says about a model. 0 for plumbing.
double weightOfNode(const SummarySubject& subject, NodeRef node);

// Whether it differs only in its inputs, or is a tuple, a call or a loop that stays one and hands on other values.
bool onlyFollows(const Diff& diff, NodePair pair);

}  // namespace opdiff
