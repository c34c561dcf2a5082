// The rewrites of terms. None changes what a program computes.
#pragma once

#include "core/diff/form/labels.h"
#include "core/diff/form/terms.h"

namespace opdiff {

// Joins a view with the one before it, and replaces a term that only hands a value on: a view that changes nothing, a
// choice among equals, a carried value that stays as it began. Returns whether it did any of that.
bool simplifyTerm(const TermLabels& labels, TermGraph& terms, TermId id);

// Equal for programs that these rewrites, regrouping and the merging of duplicates can make equal, and for few others.
// It evaluates the terms in the integers modulo 2^64, where sums and products regroup exactly. They must be as they
// were unfolded.
Hash digestOf(const TermGraph& terms);

}  // namespace opdiff
