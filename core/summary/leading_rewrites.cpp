#include "core/summary/leading_rewrites.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/view/navigate/rewrite_weight.h"
#include "core/write/rewrite_order.h"

namespace opdiff {
namespace {

constexpr double kShareOfRepeatedGroup = 0.4;
// A compiler keeps what a program computes, so what it moves or seems to remove is the least of its work.
constexpr double kShareOfTidying = 0.02;
constexpr std::size_t kRewritesTakingTurns = 8;
// A rewrite is ranked by its cost if that is one in this many of the whole change.
constexpr std::int64_t kLeastShareOfChange = 20;

struct Candidate {
  LeadingRewrite leading;
  bool isStart = false;
  // It shows the edit that the leading finding names.
  bool showsEdit = false;
  // Its part of the change in cost, if that is large.
  std::int64_t cost = 0;
  double score = 0;
  std::size_t group = 0;
};

SidedCost ownCostOf(const Weigher& weigher, const Rewrite& rewrite) {
  SidedNodes nodes;
  for (const NodePair& pair : rewrite.patches | std::views::join) {
    for (const Side side : kSides) {
      if (pair[side] != kNone) nodes[side].push_back(pair[side]);
    }
  }
  return weigher.weighOwn(nodes);
}

// It lies on the edited line, or a layer came or went with it. Loop carries, copies and gradients follow from an edit,
// and at most borrow its line.
bool showsEdit(const SummarySubject& subject, std::span<const NodePair> instance) {
  const Finding* finding = subject.leadingFinding();
  if (finding == nullptr || finding->location.empty()) return false;
  const auto isLoneLayer = [&](NodePair pair) {
    const NodeRef node = latestOf(pair);
    return sidesOf(pair) != kBothSides && subject.makeups[node.side].contracts[node.node];
  };
  if (std::ranges::any_of(instance, isLoneLayer)) return true;
  const Provenance provenance = subject.lines->of(instance);
  return !provenance.isBorrowed() && !provenance.isBackward && provenance.location() == finding->location;
}

Candidate candidateOf(const SummarySubject& subject, const RewriteWeigher& weigher, const Rewrite& rewrite) {
  const RewriteWeight weight = weigher.weigh(rewrite);
  Candidate candidate{.leading = {.rewrite = &rewrite, .instance = weight.instance, .isPlumbing = weight.isPlumbing},
                      .score = weight.score};
  if (subject.isCompilation() && (rewrite.kind == RewriteKind::kRemoved || rewrite.kind == RewriteKind::kMoved))
    candidate.score *= kShareOfTidying;
  candidate.showsEdit = !weight.isPlumbing && showsEdit(subject, weight.instance);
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

std::vector<LeadingRewrite> leadingRewritesOf(const SummarySubject& subject) {
  if (subject.groups.empty()) return {};
  const RewriteWeigher weigher(*subject.diff(),
                               [&](NodeRef node) -> bool { return subject.makeups[node.side].contracts[node.node]; });
  std::vector<Candidate> candidates;
  // A rewrite may stand in several groups.
  absl::flat_hash_set<const Rewrite*> seen;
  for (std::size_t group = 0; group < subject.groups.size(); ++group) {
    for (const Rewrite* rewrite : subject.groups[group].rewrites) {
      if (!seen.insert(rewrite).second) continue;
      candidates.push_back(candidateOf(subject, weigher, *rewrite));
      candidates.back().group = group;
    }
  }
  const auto rankOf = [](const Candidate& each) {
    return std::tuple(!each.leading.isPlumbing, each.isStart, each.showsEdit, each.cost, each.score);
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
