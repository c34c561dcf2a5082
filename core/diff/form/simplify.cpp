#include "core/diff/form/simplify.h"

#include <algorithm>

namespace opdiff {
namespace {

bool replace(TermGraph& terms, TermId id, TermValue by) {
  terms[id].replacement = by;
  return true;
}

bool simplifyView(const TermLabels& labels, TermGraph& terms, TermId id) {
  bool hasChanged = false;
  while (terms[terms.operand(id, 0).term].kind == TermKind::kView) {
    const TermId inner = terms.operand(id, 0).term;
    const ViewId whole = terms.views.compose(terms[id].number, terms[inner].number);
    if (whole == kNone) break;
    terms[id].number = whole;
    terms.uses(id)[0] = terms.uses(inner)[0];
    hasChanged = true;
  }
  const ElementView& view = terms.views[terms[id].number];
  const bool keepsType =
      view.operand->dimensions == view.result->dimensions &&
      (view.operand->layout == view.result->layout || !view.hasLayout || labels.rules().ignores(Aspect::kLayout));
  if (view.keepsOrder() && keepsType) return replace(terms, id, terms.operand(id, 0));
  terms[id].label =
      (view.hasLayout ? labels.ofType(view.result) : view.result->shape.hash()) + labels.ofDevice(view.device);
  for (const ElementView::Run& run : view.runs)
    terms[id].label = mixHash(mixHash(terms[id].label, run.size), run.stride);
  return hasChanged;
}

Hash digestOfTerm(const TermGraph& terms, TermId id, const std::vector<Hash>& digests) {
  const Term& term = terms[id];
  const std::span<const Use> uses = terms.uses(id);
  const auto ofUse = [&](const Use& use) {
    return use.value.port == 0 ? digests[use.value.term] : mixHash(digests[use.value.term], use.value.port);
  };
  if (term.kind == TermKind::kView || term.kind == TermKind::kCarried || term.kind == TermKind::kExit)
    return ofUse(uses[0]);
  if (term.kind == TermKind::kFrame || term.isZero) return 0;
  if (term.kind == TermKind::kChoice) {
    // A weighted mean of the arms, so a choice among equals is that value, and a sum of choices is the choice of sums.
    Hash mean = ofUse(uses[1]);
    for (const Use& arm : uses.subspan(2))
      mean += (mixHash(term.label + ofUse(uses[0]), arm.role) | 1U) * (ofUse(arm) - ofUse(uses[1]));
    return mean;
  }
  Hash sum = 0;
  Hash product = 1;
  for (const Use& use : uses) {
    if (use.isConstraint()) continue;
    sum += term.law == Law::kSum ? ofUse(use) : mixHash(ofUse(use), use.role);
    product *= ofUse(use) | 1U;
  }
  return term.law == Law::kSum ? sum : term.law == Law::kProduct ? product : mixHash(term.label, sum);
}

}  // namespace

bool simplifyTerm(const TermLabels& labels, TermGraph& terms, TermId id) {
  if (terms.isReplaced(id)) return false;
  switch (terms[id].kind) {
    case TermKind::kView: return simplifyView(labels, terms, id);
    case TermKind::kCarried: {
      const TermValue next = terms.operand(id, 1);
      return (next == TermValue{id} || next == terms.operand(id, 0)) && replace(terms, id, terms.operand(id, 0));
    }
    case TermKind::kExit: {
      const Term& carried = terms[terms.operand(id, 0).term];
      return (carried.kind != TermKind::kCarried || carried.number != terms[id].number) &&
             replace(terms, id, terms.operand(id, 0));
    }
    case TermKind::kChoice: {
      const auto isFirstArm = [&](const Use& arm) { return terms.resolved(arm.value) == terms.operand(id, 1); };
      return std::ranges::all_of(terms.uses(id).subspan(1), isFirstArm) && replace(terms, id, terms.operand(id, 1));
    }
    default: return false;
  }
}

Hash digestOf(const TermGraph& terms) {
  std::vector<Hash> digests(terms.size());
  for (TermId id = 0; id < terms.size(); ++id) digests[id] = digestOfTerm(terms, id, digests);
  return digests[terms.top];
}

}  // namespace opdiff
