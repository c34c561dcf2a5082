// The rewrites of terms that may change how a program rounds, and so the sign of a zero.
#pragma once

#include <cstddef>

#include "core/diff/form/labels.h"
#include "core/diff/form/terms.h"

namespace opdiff {

// Spreads each sum into the sums that use it, and each product likewise. One with several users is spread only if it
// has at most `largestShared` operands in all. A sum loses its zeros, and its choices by one selector become one choice
// among sums, since a gradient may be added up inside a branch or after it.
void regroup(const TermLabels& labels, TermGraph& terms, std::size_t largestShared);

}  // namespace opdiff
