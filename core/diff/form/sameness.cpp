#include "core/diff/form/sameness.h"

#include <algorithm>
#include <ranges>

#include "core/base/status.h"
#include "core/diff/form/bounds.h"
#include "core/diff/form/congruence.h"
#include "core/diff/form/regroup.h"
#include "core/diff/form/simplify.h"
#include "core/diff/form/unfold.h"
#include "core/diff/plumbing.h"
#include "core/graph/dependency_order.h"

namespace opdiff {
namespace {

// By graph: how many loops and branches lie around it, where it is first called.
std::vector<int> depthsOf(const Module& module) {
  std::vector<int> depths(module.graphs().size());
  const std::vector<GraphId> order = calleesFirst(module);
  for (const GraphId graph : std::views::reverse(order)) {
    if (module.callers(graph).empty()) continue;
    const NodeId caller = module.callers(graph)[0];
    depths[graph] = depths[module.node(caller).graph] + (module.callees(caller)[0].binding == Binding::kCall ? 0 : 1);
  }
  return depths;
}

// For a node that only one side has. Nothing if it merely came along with a call or an invariant.
std::optional<Form> formOf(const TermGraph& terms, const std::vector<bool>& isLive, NodeId node, bool regroups) {
  const TermId id = terms.termOfNode[node];
  if (id == kNone) return terms.formOfNode[node];
  if (terms[id].hasDuplicate) return Form::kDuplicates;
  if (regroups && terms[id].law != Law::kNothing) return Form::kGrouping;
  if (terms[id].kind == TermKind::kView) return Form::kReshapes;
  return isLive[id] ? std::nullopt : std::optional(Form::kDeadNodes);
}

std::optional<Form> formOfMove(const Diff& diff, const Sided<std::vector<int>>& depths, Side side, NodeId id) {
  if (!diff.findChange(side, id, ChangeKind::kMoved)) return std::nullopt;
  const Node& node = diff.module(side).node(id);
  const Node& partner = diff.module(otherSide(side)).node(diff.partner(side, id));
  if (depths[side][node.graph] == depths[otherSide(side)][partner.graph]) return Form::kCalls;
  return isPlumbing(node) ? std::nullopt : std::optional(Form::kHoisting);
}

void addFormsOfNode(const Diff& diff, Side side, NodeId node, std::optional<Form> ofTerm, Forms& forms) {
  if (diff.findChange(side, node, ChangeKind::kControl)) forms.insert(Form::kControlEdges);
  const std::span<const Change> changes = diff.changes(side, node);
  if (std::ranges::any_of(changes, isOfLayout)) forms.insert(Form::kLayouts);
  const auto isEdit = [](const Change& each) { return each.kind <= ChangeKind::kAttr && !isOfLayout(each); };
  if (ofTerm && (diff.partner(side, node) == kNone || std::ranges::any_of(changes, isEdit))) forms.insert(*ofTerm);
}

}  // namespace

bool isOfLayout(const Change& change) {
  return change.types[kBefore] && change.types[kAfter] && change.types[kBefore]->shape == change.types[kAfter]->shape;
}

SamenessProof::SamenessProof(const ModulePair& modules, const Rules& rules, bool usesTwoThreads,
                             const std::stop_token& stop)
    : modules_(modules), labels_(modules, rules) {
  absl::StatusOr<Sided<Unfolding>> plain = unfold(modules, labels_, nullptr, usesTwoThreads);
  obstacle_ = messageOf(plain.status());
  if (!plain.ok()) return;
  const auto& [before, after] = *plain;
  const bool mayHaveResiduals = before.terms.mayHaveResiduals || after.terms.mayHaveResiduals;
  const Sided<Invariants> invariants{before.terms.invariants, after.terms.invariants};
  const auto tryUnfoldings = [&](Sided<Unfolding> unfoldings, bool mustFindObstacle) {
    const bool mayBeSame = digestOf(unfoldings[kBefore].terms) == digestOf(unfoldings[kAfter].terms);
    if (!mayBeSame && !mustFindObstacle) return absl::OkStatus();
    absl::StatusOr<Sided<TermGraph>> terms = withEffectsInOrder(modules, std::move(unfoldings), usesTwoThreads);
    if (!terms.ok()) return terms.status();
    if (mayBeSame) tryTerms(*std::move(terms), stop);
    return absl::OkStatus();
  };
  obstacle_ =
      messageOf(tryUnfoldings(*std::move(plain), rules.ignores(Aspect::kForm) || rules.ignores(Aspect::kRounding)));
  if (!obstacle_.empty() || computes_ == Computes::kSame || !mayHaveResiduals) return;
  if (auto followed = unfold(modules, labels_, &invariants, usesTwoThreads); followed.ok())
    tryUnfoldings(*std::move(followed), false).IgnoreError();
}

void SamenessProof::tryTerms(Sided<TermGraph> terms, const std::stop_token& stop) {
  if (proveCongruent(labels_, terms, stop)) {
    computes_ = Computes::kSame;
    terms_ = std::move(terms);
    return;
  }
  // Regrouping can make duplicates of two sums, and so leave another with one user.
  for (int round = 0; round < 2 && computes_ == Computes::kUnknown; ++round) {
    for (TermGraph& side : terms) regroup(labels_, side, kLargestSharedSum);
    if (proveCongruent(labels_, terms, stop)) computes_ = Computes::kSameUpToRounding;
  }
  if (computes_ != Computes::kUnknown && !terms_) terms_ = std::move(terms);
}

Forms SamenessProof::formsIn(const Diff& diff) const {
  Forms forms;
  if (!terms_) return forms;
  const bool regroups = computes_ == Computes::kSameUpToRounding;
  if (regroups) forms.insert(Form::kGrouping);
  const Sided<std::vector<int>> depths{depthsOf(*modules_[kBefore]), depthsOf(*modules_[kAfter])};
  for (const Side side : kSides) {
    const TermGraph& terms = (*terms_)[side];
    std::vector<bool> isLive(terms.size());
    for (const TermId id : terms.live()) isLive[id] = true;
    for (NodeId node = 0; node < modules_[side]->nodes().size(); ++node) {
      if (diff.status(side, node) == NodeStatus::kSame) continue;
      if (const std::optional<Form> form = formOfMove(diff, depths, side, node)) forms.insert(*form);
      addFormsOfNode(diff, side, node, formOf(terms, isLive, node, regroups), forms);
    }
  }
  for (const GraphChange& entry : diff.graphChanges()) {
    if (entry.change.facet == Facet::kSchedule) forms.insert(Form::kSchedule);
  }
  // Tuples and slots come and go with all the rest.
  if (forms.size() > 1) forms.erase(Form::kPassing);
  if (forms.empty()) forms.insert(Form::kPassing);
  return forms;
}

Sided<TermGraph> SamenessProof::normalForms(bool regroups, const std::stop_token& stop) const {
  Sided<TermGraph> terms = withEffectsInOrder(modules_, unfold(modules_, labels_).value()).value();
  if (proveCongruent(labels_, terms, stop) || !regroups) return terms;
  // A shared sum is left whole, or one edit to it would show in each of its users.
  for (TermGraph& side : terms) regroup(labels_, side, 0);
  proveCongruent(labels_, terms, stop);
  return terms;
}

}  // namespace opdiff
