// Which rewrites a summary tells first: their weight, refined by what only it knows, such as costs.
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

// All the diff's, the most telling first: where the change starts, what lies on the edited line, what costs the most,
// and then by weight and number. Among the first few, each group gets its turn.
std::vector<LeadingRewrite> leadingRewritesOf(const SummarySubject& subject);

}  // namespace opdiff
