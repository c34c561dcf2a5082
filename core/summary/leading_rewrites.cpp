#include "core/summary/leading_rewrites.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/diff/plumbing.h"
#include "core/graph/borders.h"
#include "core/write/rewrite_order.h"

namespace opdiff {
namespace {

constexpr double kWeightOfLayer = 30;
constexpr double kWeightOfKernel = 3;
// A rewiring says little of the op that it happens to.
constexpr double kShareOfRewiring = 0.02;
// Among hundreds of rewrites, an op's new shape or attribute is mostly a compiler's preparation for the rest.
constexpr double kShareOfAdjustment = 0.05;
// Another instance, or another op in one, adds ever less.
constexpr double kWorthOfRepeats = 0.7;
constexpr double kWorthOfSize = 0.5;
constexpr double kShareOfRepeatedGroup = 0.4;
constexpr std::size_t kMostInstancesWeighed = 16;
constexpr std::size_t kRewritesTakingTurns = 8;
// A rewrite is ranked by its cost if that is one in this many of the whole change.
constexpr std::int64_t kLeastShareOfChange = 20;

struct Candidate {
  LeadingRewrite leading;
  bool isStart = false;
  // Its part of the change in cost, if that is large.
  std::int64_t cost = 0;
  double score = 0;
  std::size_t group = 0;
};

bool holdsFloats(const Type* type) {
  return type == nullptr || type->element.empty() || type->element.view().starts_with('f') ||
         type->element.view().starts_with("bf");
}

// It makes one integer out of integers, as a counter or an index does, or it neither takes nor gives anything.
bool isBookkeeping(const Module& module, NodeId node) {
  const std::span<const Edge> inputs = module.dataInputs(node);
  const Type* result = module.typeOf({node});
  if (result == nullptr) return inputs.empty();
  return !holdsFloats(result) && (result->dimensions == "[]" || result->dimensions == "[1]") &&
         std::ranges::none_of(inputs, [&](const Edge& edge) { return holdsFloats(module.typeOf(edge.source())); });
}

double shareOfEdit(const Diff& diff, NodePair pair) {
  if (onlyFollows(diff, pair)) return kShareOfRewiring;
  const auto adjusts = [](const Change& change) {
    return change.kind != ChangeKind::kOp && change.kind != ChangeKind::kMoved;
  };
  const bool isAdjusted =
      sidesOf(pair) == kBothSides && std::ranges::all_of(diff.changes(kAfter, pair[kAfter]), adjusts);
  return isAdjusted && standsInGroups(diff) ? kShareOfAdjustment : 1;
}

SidedCost ownCostOf(const Weigher& weigher, const Rewrite& rewrite) {
  SidedNodes nodes;
  for (const NodePair& pair : rewrite.patches | std::views::join) {
    for (const Side side : kSides) {
      if (pair[side] != kNone) nodes[side].push_back(pair[side]);
    }
  }
  return weigher.weighOwn(nodes);
}

double weightOfPatch(const SummarySubject& subject, std::span<const NodePair> patch) {
  double heaviest = 0;
  double count = 0;
  for (const NodePair& pair : patch) {
    double weight = 0;
    for (const Side side : kSides) {
      if (pair[side] != kNone) weight = std::max(weight, weightOfNode(subject, {side, pair[side]}));
    }
    if (weight == 0) continue;
    const double share = shareOfEdit(*subject.diff(), pair);
    heaviest = std::max(heaviest, weight * share);
    count += share;
  }
  return heaviest * std::pow(std::max(count, 1.0), kWorthOfSize);
}

Candidate candidateOf(const SummarySubject& subject, const Rewrite& rewrite) {
  Candidate candidate{{.rewrite = &rewrite, .instance = rewrite.patches.front()}};
  double best = 0;
  for (const std::vector<NodePair>& patch : rewrite.patches | std::views::take(kMostInstancesWeighed)) {
    const double weight = weightOfPatch(subject, patch);
    if (weight <= best) continue;
    best = weight;
    candidate.leading.instance = patch;
  }
  candidate.leading.isPlumbing = best < (rewrite.kind == RewriteKind::kRewired ? kShareOfRewiring : kShareOfAdjustment);
  candidate.score = best * std::pow(static_cast<double>(rewrite.patches.size()), kWorthOfRepeats);
  // The edit is told where it was made, and its gradient only follows.
  const NodeRef first = latestOf(candidate.leading.instance.front());
  if (isBackward(subject.viewed.module(first.side), first.node)) candidate.score /= 2;
  if (rewrite.rank > RewriteRank::kValues) candidate.leading.isPlumbing = true;
  // A loop that gained a carry is not to blame for all that its body does.
  if (subject.weigher) candidate.leading.growth = ownCostOf(*subject.weigher, rewrite).growth();
  const MetricChange* change = subject.leadingChange();
  std::int64_t growth = candidate.leading.growth.value_or(0);
  if (change != nullptr && change->metric == Metric::kMemory) {
    // A buffer is put down to the op that fills it, which need not have changed when a loop began to stack its results.
    const Sided<std::int64_t> results = resultBytesOf(*subject.diff(), rewrite);
    const std::int64_t made = results[kAfter] - results[kBefore];
    growth = change->delta() > 0 ? std::max(growth, made) : std::min(growth, made);
  }
  if (change != nullptr && growth != 0 && (growth > 0) == (change->delta() > 0) && !candidate.leading.isPlumbing &&
      std::abs(growth) >= std::abs(change->delta()) / kLeastShareOfChange) {
    candidate.cost = std::abs(growth);
  }
  if (std::ranges::count(subject.starts, &rewrite, &Start::rewrite) > 0) {
    candidate.isStart = true;
    candidate.leading.isPlumbing = false;
  }
  return candidate;
}

}  // namespace

double weightOfNode(const SummarySubject& subject, NodeRef node) {
  const Module& module = subject.viewed.module(node.side);
  const Node& own = module.node(node.node);
  if (isPlumbing(own) || own.isTerminator || own.checkpoints || isReducer(module, own.graph)) return 0;
  const bool steers = std::ranges::any_of(module.callees(node.node), [](const Callee& callee) {
    return callee.binding == Binding::kLoopBody || callee.binding == Binding::kBranch;
  });
  if (steers || own.opClass == OpClass::kCall) return 1;
  if (own.opClass == OpClass::kCollective || subject.makeups[node.side].contracts[node.node]) return kWeightOfLayer;
  if (isBookkeeping(module, node.node)) return 0;
  return own.opClass == OpClass::kFusion || own.needsDetail ? kWeightOfKernel : 1;
}

bool onlyFollows(const Diff& diff, NodePair pair) {
  if (sidesOf(pair) != kBothSides) return false;
  const Module& module = diff.module(kAfter);
  const Node& node = module.node(pair[kAfter]);
  const bool handsOn = node.opClass == OpClass::kTuple || node.opClass == OpClass::kElement ||
                       (node.opClass != OpClass::kFusion && isBound(module, pair[kAfter]));
  return std::ranges::all_of(diff.changes(kAfter, pair[kAfter]), [&](const Change& change) {
    return change.isRewiring() || (handsOn && change.kind != ChangeKind::kOp);
  });
}

std::vector<LeadingRewrite> leadingRewritesOf(const SummarySubject& subject) {
  std::vector<Candidate> candidates;
  for (std::size_t group = 0; group < subject.groups.size(); ++group) {
    for (const Rewrite* rewrite : subject.groups[group].rewrites) {
      candidates.push_back(candidateOf(subject, *rewrite));
      candidates.back().group = group;
    }
  }
  const auto rankOf = [](const Candidate& each) {
    return std::tuple(!each.leading.isPlumbing, each.isStart, each.cost, each.score);
  };
  std::ranges::sort(candidates, {}, [](const Candidate& each) { return each.leading.rewrite; });
  std::ranges::stable_sort(candidates, std::greater(), rankOf);
  for (std::size_t taken = 0; taken < std::min(kRewritesTakingTurns, candidates.size()); ++taken) {
    const std::span<Candidate> rest = std::span(candidates).subspan(taken + 1);
    for (Candidate& other : rest) {
      if (other.group == candidates[taken].group) other.score *= kShareOfRepeatedGroup;
      // One drawing shows where the cost goes, and the heavy ops say more than the next such would.
      if (candidates[taken].cost > 0) other.cost = 0;
    }
    std::ranges::stable_sort(rest, std::greater(), rankOf);
  }
  std::vector<LeadingRewrite> ranked;
  ranked.reserve(candidates.size());
  for (const Candidate& candidate : candidates) ranked.push_back(candidate.leading);
  return ranked;
}

}  // namespace opdiff
