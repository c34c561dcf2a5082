#include "core/diff/diff.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/diff/compare/parts.h"
#include "core/diff/form/claims.h"
#include "core/diff/match/isomorphism.h"
#include "core/diff/match/match.h"
#include "core/diff/rewrites/rewrites.h"
#include "core/graph/callee_sums.h"

namespace opdiff {

namespace {

absl::StatusOr<std::unique_ptr<Diff::Parts>> compareAsWritten(const Sided<std::shared_ptr<const Module>>& modules,
                                                              const DiffOptions& options, const Rules& rules,
                                                              const std::stop_token& stop) {
  const ModulePair pair{modules[kBefore].get(), modules[kAfter].get()};
  auto proof = planProof(pair, rules, /*startsNow=*/false, stop);
  const bool mayBeAlike = mayBeIsomorphic(pair);
  const auto startProof = [&] {
    if (options.expectsClaim && !mayBeAlike) proof = planProof(pair, rules, /*startsNow=*/true, stop);
  };
  OPDIFF_ASSIGN_OR_RETURN(Matching matching, options.identity ? matchForIdentityCheck(pair)
                                                              : matchModules(pair, options, rules, stop, startProof));
  Comparison comparison = options.identity ? compareIdentities(matching) : compareFully(matching, rules);
  const bool isFree = !options.identity && options.match != MatchMode::kNames && options == options.withoutPairs();
  if (isFree && mayBeAlike && comparison.flaggedCount() > 0) {
    if (std::optional<Matching> exact = findIsomorphism(matching.cleared(), rules)) {
      Comparison retried = compareFully(*exact, rules);
      if (retried.flaggedCount() < comparison.flaggedCount()) {
        if (matching.isOfQuantisedModel()) exact->markAsOfQuantisedModel();
        matching = *std::move(exact);
        comparison = std::move(retried);
      }
    }
  }
  compareTensors(matching, stop, comparison);
  if (stop.stop_requested()) return absl::CancelledError("the comparison was cancelled");
  auto parts = std::make_unique<Diff::Parts>(modules, options, std::move(matching), std::move(comparison));
  parts->proof = std::move(proof);
  return parts;
}

}  // namespace

Diff::Parts::Parts(Sided<std::shared_ptr<const Module>> compared, DiffOptions given, Matching pairs, Comparison found)
    : modules(std::move(compared)),
      options(std::move(given)),
      matching(std::move(pairs)),
      comparison(std::move(found)) {
  for (const Side side : kSides) {
    changesByGraph[side].resize(modules[side]->graphs().size());
    for (NodeId node = 0; node < modules[side]->nodes().size(); ++node) {
      if (!comparison.isListed[side][node]) continue;
      const NodeStatus status = comparison.statuses[side][node];
      changesByGraph[side][modules[side]->node(node).graph] += status != NodeStatus::kSame;
      summary.same += side == kBefore && status == NodeStatus::kSame;
      summary.changed += side == kBefore && status == NodeStatus::kChanged;
      summary.removed += status == NodeStatus::kRemoved;
      summary.added += status == NodeStatus::kAdded;
    }
  }
}

std::string_view nameOf(NodeStatus status) {
  constexpr std::array<std::string_view, 4> kNames{"same", "changed", "removed", "added"};
  return kNames[static_cast<std::size_t>(status)];
}

std::string_view nameOf(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"identical", "equivalent", "different", "inconclusive"};
  return kNames[static_cast<std::size_t>(verdict)];
}

std::string_view nameOf(ChangeKind kind) {
  constexpr std::array<std::string_view, 13> kNames{"op",       "type",          "attr",      "device", "inputs",
                                                    "control",  "callee",        "moved",     "names",  "order",
                                                    "metadata", "operand-order", "slot-order"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string_view nameOf(Evidence evidence) {
  constexpr std::array<std::string_view, 12> kNames{"pinned",       "name",   "position",   "unique",
                                                    "surroundings", "origin", "neighbours", "bridge",
                                                    "leftover",     "place",  "seam",       "isomorphism"};
  return kNames[static_cast<std::size_t>(evidence)];
}

Diff::Diff(std::unique_ptr<const Parts> parts) : parts_(std::move(parts)) {
  rewrites_ = parts_->rewrites ? *parts_->rewrites : findRewrites(*this);
}
Diff::~Diff() = default;

const Module& Diff::module(Side side) const { return *parts_->modules[side]; }
const DiffOptions& Diff::options() const { return parts_->options; }
Computes Diff::computes() const { return claimOf(*this).computes; }
const Forms& Diff::forms() const { return claimOf(*this).forms; }
const std::string& Diff::obstacleToProof() const { return claimOf(*this).obstacle; }
bool Diff::differsOnlyInForm() const { return differsAsWritten(*this) && computes() != Computes::kUnknown; }
const Summary& Diff::summary() const { return parts_->summary; }
std::int64_t Diff::ignored(Aspect aspect) const { return parts_->comparison.ignored[static_cast<std::size_t>(aspect)]; }
std::int64_t Diff::uncompared() const { return parts_->comparison.uncompared; }
std::span<const Withheld> Diff::withheld() const { return parts_->comparison.withheld; }
std::span<const GraphChange> Diff::graphChanges() const { return parts_->comparison.graphChanges; }
const std::deque<TensorChange>& Diff::tensorChanges() const { return *parts_->comparison.tensorChanges; }
NodeId Diff::partner(Side side, NodeId node) const { return parts_->matching.partner(side, node); }
GraphId Diff::graphPartner(Side side, GraphId graph) const { return parts_->matching.graphPartner(side, graph); }
std::optional<Evidence> Diff::matchedBy(Side side, NodeId node) const {
  return partner(side, node) == kNone ? std::nullopt : std::optional(parts_->matching.evidence(side, node));
}
const Slots& Diff::slots(Side side) const { return parts_->matching.slots(side); }
SlotId Diff::slotPartner(Side side, SlotId slot) const { return parts_->matching.slotPartner(side, slot); }
bool Diff::isSlotLone(Side side, SlotId slot) const {
  return slotPartner(side, slot) == kNone &&
         parts_->matching.slotGroupPartner(side, slots(side).groupOf(slot)) != kNone;
}
NodeId Diff::counterpart(Side side, NodeId node) const { return parts_->matching.counterpart(side, node); }
bool Diff::isEdgeChanged(Side side, EdgeId edge) const { return parts_->comparison.changedEdges[side][edge]; }
std::int64_t Diff::changesIn(Side side, GraphId graph) const { return parts_->changesByGraph[side][graph]; }
NodeStatus Diff::status(Side side, NodeId node) const { return parts_->comparison.statuses[side][node]; }
bool Diff::isListed(Side side, NodeId node) const { return parts_->comparison.isListed[side][node]; }

Verdict Diff::verdict() const {
  if (summary().changed + summary().removed + summary().added > 0 || !graphChanges().empty())
    return Verdict::kDifferent;
  if (options().requiresConstants && !withheld().empty()) return Verdict::kInconclusive;
  const bool ignoredAny = std::ranges::any_of(parts_->comparison.ignored, [](std::int64_t count) { return count > 0; });
  return ignoredAny ? Verdict::kEquivalent : Verdict::kIdentical;
}

std::span<const Change> Diff::changes(Side side, NodeId node) const {
  const NodeId before = side == kBefore ? node : partner(side, node);
  return before == kNone ? std::span<const Change>() : parts_->comparison.changesOf(before);
}

const Change* Diff::findChange(Side side, NodeId node, ChangeKind kind) const {
  // Changes are listed by kind, and a long operand list can have thousands.
  const std::span<const Change> all = changes(side, node);
  const auto found = std::ranges::lower_bound(all, kind, {}, &Change::kind);
  return found != all.end() && found->kind == kind ? &*found : nullptr;
}

std::int64_t Diff::changesInside(Side side, GraphId graph) const {
  return parts_->changesInside[side].get(
      [&] { return sumsWithCallees(module(side), parts_->changesByGraph[side]); })[graph];
}

absl::StatusOr<std::shared_ptr<const Diff>> diffModules(const Sided<std::shared_ptr<const Module>>& modules,
                                                        const DiffOptions& options, const std::stop_token& stop) {
  const Sided<std::string> families{std::string(modules[kBefore]->family().name),
                                    std::string(modules[kAfter]->family().name)};
  if (families[kBefore] != families[kAfter]) {
    return absl::InvalidArgumentError("cannot compare " + families[kBefore] + " with " + families[kAfter] +
                                      ": their ops differ throughout. Give two graphs of one family");
  }
  OPDIFF_ASSIGN_OR_RETURN(const Rules rules, Rules::from(options));
  OPDIFF_ASSIGN_OR_RETURN(std::unique_ptr<Diff::Parts> parts, compareAsWritten(modules, options, rules, stop));
  auto plain = std::make_shared<const Diff>(std::move(parts));
  const bool ignoresForm = !options.identity && (rules.ignores(Aspect::kForm) || rules.ignores(Aspect::kRounding));
  if (!ignoresForm || plain->verdict() != Verdict::kDifferent) return plain;
  return withoutForm(plain, rules, stop);
}

}  // namespace opdiff
