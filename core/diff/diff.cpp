#include "core/diff/diff.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <atomic>

#include "core/base/status.h"
#include "core/diff/compare/comparison.h"
#include "core/diff/match/match.h"
#include "core/diff/rewrites/rewrites.h"
#include "core/diff/tensor_changes.h"

namespace opdiff {

struct Diff::Parts {
  Sided<std::shared_ptr<const Module>> modules;
  DiffOptions options;
  Matching matching;
  Comparison comparison;
  Summary summary;
  Sided<std::vector<std::int64_t>> changesByGraph;
  Sided<Grouped<GraphId>> calleesByGraph;
  std::vector<TensorChange> tensorChanges;
  std::vector<Rewrite> rewrites;
  // By graph: one more than changesInside, once any thread has asked. Each of a graph's many callers does.
  mutable Sided<std::vector<std::atomic<std::int64_t>>> knownInside;
};

namespace {

Grouped<GraphId> calleesByGraph(const Module& module) {
  std::vector<Grouped<GraphId>::Keyed> calls;
  for (GraphId callee = 0; callee < module.graphs().size(); ++callee) {
    for (const NodeId caller : module.callers(callee)) {
      const Grouped<GraphId>::Keyed call{module.node(caller).graph, callee};
      if (calls.empty() || calls.back() != call) calls.push_back(call);
    }
  }
  return {module.graphs().size(), calls};
}

void countStatuses(const Diff& diff, Side side, Diff::Parts& parts) {
  const Module& module = diff.module(side);
  parts.changesByGraph[side].resize(module.graphs().size());
  for (NodeId node = 0; node < module.nodes().size(); ++node) {
    if (!diff.isListed(side, node)) continue;
    const NodeStatus status = diff.status(side, node);
    parts.changesByGraph[side][module.node(node).graph] += status != NodeStatus::kSame;
    parts.summary.same += side == kBefore && status == NodeStatus::kSame;
    parts.summary.changed += side == kBefore && status == NodeStatus::kChanged;
    parts.summary.removed += status == NodeStatus::kRemoved;
    parts.summary.added += status == NodeStatus::kAdded;
  }
}

}  // namespace

std::string_view nameOf(NodeStatus status) {
  constexpr std::array<std::string_view, 4> kNames{"same", "changed", "removed", "added"};
  return kNames[static_cast<std::size_t>(status)];
}

std::string_view nameOf(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"identical", "equivalent", "different", "inconclusive"};
  return kNames[static_cast<std::size_t>(verdict)];
}

std::string_view nameOf(ChangeKind kind) {
  constexpr std::array<std::string_view, 12> kNames{"op",     "type",  "attr",  "device", "inputs",   "control",
                                                    "callee", "moved", "names", "order",  "metadata", "operand-order"};
  return kNames[static_cast<std::size_t>(kind)];
}

Diff::Diff(std::unique_ptr<const Parts> parts) : parts_(std::move(parts)) {}
Diff::~Diff() = default;

const Module& Diff::module(Side side) const { return *parts_->modules[side]; }
const DiffOptions& Diff::options() const { return parts_->options; }
const Summary& Diff::summary() const { return parts_->summary; }
std::int64_t Diff::ignored(Aspect aspect) const { return parts_->comparison.ignored[static_cast<std::size_t>(aspect)]; }
std::int64_t Diff::uncompared() const { return parts_->comparison.uncompared; }
std::span<const Withheld> Diff::withheld() const { return parts_->comparison.withheld; }
std::span<const GraphChange> Diff::graphChanges() const { return parts_->comparison.graphChanges; }
const std::vector<TensorChange>& Diff::tensorChanges() const { return parts_->tensorChanges; }
NodeId Diff::partner(Side side, NodeId node) const { return parts_->matching.partner(side, node); }
GraphId Diff::graphPartner(Side side, GraphId graph) const { return parts_->matching.graphPartner(side, graph); }
std::string_view Diff::matchedBy(Side side, NodeId node) const {
  return partner(side, node) == kNone ? "" : nameOf(parts_->matching.evidence(side, node));
}
NodeId Diff::counterpart(Side side, NodeId node) const { return parts_->matching.counterpart(side, node); }
bool Diff::isEdgeChanged(Side side, EdgeId edge) const { return parts_->comparison.changedEdges[side][edge]; }
std::int64_t Diff::changesIn(Side side, GraphId graph) const { return parts_->changesByGraph[side][graph]; }
std::span<const Rewrite> Diff::rewrites() const { return parts_->rewrites; }

Verdict Diff::verdict() const {
  if (summary().changed + summary().removed + summary().added > 0 || !graphChanges().empty())
    return Verdict::kDifferent;
  if (options().requiresConstants && !withheld().empty()) return Verdict::kInconclusive;
  const bool ignoredAny = std::ranges::any_of(parts_->comparison.ignored, [](std::int64_t count) { return count > 0; });
  return ignoredAny ? Verdict::kEquivalent : Verdict::kIdentical;
}

NodeStatus Diff::status(Side side, NodeId node) const {
  if (partner(side, node) != kNone) return changes(side, node).empty() ? NodeStatus::kSame : NodeStatus::kChanged;
  if (options().identity && !isInIdentityCheck(module(side), node)) return NodeStatus::kSame;
  return side == kBefore ? NodeStatus::kRemoved : NodeStatus::kAdded;
}

bool Diff::isListed(Side side, NodeId node) const {
  if (options().identity) return isInIdentityCheck(module(side), node);
  if (status(side, node) != NodeStatus::kSame) return true;
  return !module(side).node(node).synthetic || !module(otherSide(side)).node(partner(side, node)).synthetic;
}

std::span<const Change> Diff::changes(Side side, NodeId node) const {
  const NodeId before = side == kBefore ? node : partner(side, node);
  return before == kNone ? std::span<const Change>() : parts_->comparison.changesOf(before);
}

std::int64_t Diff::changesInside(Side side, GraphId graph) const {
  const Grouped<GraphId>& callees = parts_->calleesByGraph[side];
  if (callees[graph].empty()) return changesIn(side, graph);
  std::atomic<std::int64_t>& known = parts_->knownInside[side][graph];
  if (known > 0) return known - 1;
  absl::flat_hash_set<GraphId> seen{graph};
  std::vector<GraphId> pending{graph};
  std::int64_t total = 0;
  while (!pending.empty()) {
    const GraphId next = pending.back();
    pending.pop_back();
    total += changesIn(side, next);
    for (const GraphId callee : callees[next]) {
      if (seen.insert(callee).second) pending.push_back(callee);
    }
  }
  known = total + 1;
  return total;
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
  OPDIFF_ASSIGN_OR_RETURN(Matching matching,
                          matchModules({modules[kBefore].get(), modules[kAfter].get()}, options, rules, stop));
  Comparison comparison = options.identity ? compareIdentities(matching) : compareFully(matching, rules);

  // The remaining parts are worked out through the Diff's own accessors.
  auto owned = std::make_unique<Diff::Parts>(Diff::Parts{modules, options, std::move(matching), std::move(comparison)});
  Diff::Parts& parts = *owned;
  auto diff = std::make_shared<const Diff>(std::move(owned));
  for (const Side side : kSides) {
    countStatuses(*diff, side, parts);
    parts.calleesByGraph[side] = calleesByGraph(diff->module(side));
    parts.knownInside[side] = std::vector<std::atomic<std::int64_t>>(diff->module(side).graphs().size());
  }
  parts.tensorChanges = findTensorChanges(*diff, stop);
  if (stop.stop_requested()) return absl::CancelledError("the comparison was cancelled");
  parts.rewrites = findRewrites(*diff);
  return diff;
}

}  // namespace opdiff
