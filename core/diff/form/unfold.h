// Turns modules into terms; terms.h says how.
#pragma once

#include <absl/status/statusor.h>

#include "core/diff/form/effect_order.h"
#include "core/diff/form/labels.h"
#include "core/diff/form/terms.h"

namespace opdiff {

// The terms do not yet say which effect follows which, since that can cost far more than all the rest.
struct Unfolding {
  TermGraph terms;
  EffectOrder order;
};

// Fails, with a phrase that says why, if either cannot be unfolded: see plan.h and bounds.h.
//
// A gradient's first half leaves *residuals* for its second, and a refactor changes which, and in what slots. Given the
// `invariants` of an earlier unfolding, this one follows them to where they were made:
// - in an arm of a branch, an earlier choice by the same selector is decided;
// - a row of what a loop has stacked is the value that was written there (stacks.h).
// One side may hide its selector or its counter behind a duplicate, so neither way proves more.
absl::StatusOr<Sided<Unfolding>> unfold(const ModulePair& modules, const TermLabels& labels,
                                        const Sided<Invariants>* invariants = nullptr, bool usesTwoThreads = true);

// Fails, with such a phrase, if there are too many.
absl::StatusOr<Sided<TermGraph>> withEffectsInOrder(const ModulePair& modules, Sided<Unfolding> unfoldings,
                                                    bool usesTwoThreads = true);

}  // namespace opdiff
