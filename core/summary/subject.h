// All that is known of what a summary is about. Private to the summary, whose parts are each made from it.
#pragma once

#include <optional>
#include <vector>

#include "core/diff/causes.h"
#include "core/diff/groups.h"
#include "core/diff/quantisation.h"
#include "core/findings/findings.h"
#include "core/summary/interface.h"
#include "core/summary/summary.h"
#include "core/view/costs/weigher.h"

namespace opdiff {

// Not for several threads at once.
struct SummarySubject {
  SummarySubject(ViewedModules shown, const SummaryCosts& known);

  // With its outline, and with the costs of the programs that are on show.
  ViewedModules viewed;
  SidedCosts costs;
  const CostComparison* comparison;
  // The side that says what the model is: the later one, unless a compiler has only been at that.
  Side described = kBefore;
  Sided<Makeup> makeups;
  Sided<ModelInterface> interfaces;
  // What the summary ranks by, and what weighs the viewed nodes by it. Either may be absent.
  std::optional<Metric> metric;
  std::optional<Weigher> weigher;

  // These are of a diff.
  std::optional<EditLines> lines;
  std::vector<ChangeGroup> groups;
  std::vector<Start> starts;

  const Diff* diff() const { return viewed.diff.get(); }
  const QuantisationStory* story() const { return diff() == nullptr ? nullptr : quantisationOf(*diff()); }
  bool differs() const { return diff() != nullptr && diff()->verdict() == Verdict::kDifferent; }
  // Only the side after has been optimised.
  bool isCompilation() const;
  const Outline& outline() const { return *viewed.outline; }
  const Module& module() const { return viewed.module(described); }
  const Makeup& makeup() const { return makeups[described]; }
  // That of the model before an edit. It is makeup() if there is none.
  const Makeup& earlierMakeup() const { return makeups[kBefore]; }
  const ModelInterface& interface() const { return interfaces[described]; }
  // The change in cost that is news, or null. Between two stages none is.
  const MetricChange* leadingChange() const;
  // Its chief cause, or null.
  const Finding* leadingFinding() const;
  // The viewed side whose nodes are those of these costs.
  std::optional<Side> sideShowing(const Costs& table) const;
  // Nothing if the figure leaves out the model's chief ops, and so would mislead.
  std::optional<Figure> figureOf(Side program, Metric wanted) const;

  // To the patch that is `instance`.
  SummaryLink linkTo(const Rewrite& rewrite, std::span<const NodePair> instance) const;
};

inline SummaryLink linkToNode(NodeRef node) { return {.kind = SummaryLink::Kind::kNode, .node = node}; }
inline SummaryLink linkToPart(PartId part) { return {.kind = SummaryLink::Kind::kPart, .index = part}; }

}  // namespace opdiff
