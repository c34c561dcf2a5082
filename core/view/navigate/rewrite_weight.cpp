#include "core/view/navigate/rewrite_weight.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>

#include "core/diff/groups.h"
#include "core/diff/plumbing.h"
#include "core/graph/borders.h"
#include "core/graph/provenance.h"
#include "core/view/coloring.h"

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
constexpr std::size_t kMostInstancesWeighed = 16;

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

}  // namespace

double weightOfNode(const Module& module, NodeId node, bool contracts) {
  const Node& own = module.node(node);
  if (isPlumbing(own) || own.isTerminator || own.checkpoints || isReducer(module, own.graph)) return 0;
  const bool steers = std::ranges::any_of(module.callees(node), [](const Callee& callee) {
    return callee.binding == Binding::kLoopBody || callee.binding == Binding::kBranch;
  });
  if (steers || own.opClass == OpClass::kCall) return 1;
  if (own.opClass == OpClass::kCollective || contracts) return kWeightOfLayer;
  if (isBookkeeping(module, node)) return 0;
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

RewriteWeigher::RewriteWeigher(const Diff& diff, std::function<bool(NodeRef)> contracts)
    : diff_(diff), contracts_(std::move(contracts)), standsInGroups_(standsInGroups(diff)) {}

double RewriteWeigher::shareOfEdit(NodePair pair) const {
  if (onlyFollows(diff_, pair)) return kShareOfRewiring;
  const auto adjusts = [](const Change& change) {
    return change.kind != ChangeKind::kOp && change.kind != ChangeKind::kMoved;
  };
  const bool isAdjusted =
      sidesOf(pair) == kBothSides && std::ranges::all_of(diff_.changes(kAfter, pair[kAfter]), adjusts);
  return isAdjusted && standsInGroups_ ? kShareOfAdjustment : 1;
}

double RewriteWeigher::weightOfPatch(std::span<const NodePair> patch) const {
  double heaviest = 0;
  double count = 0;
  for (const NodePair& pair : patch) {
    double weight = 0;
    for (const Side side : kSides) {
      if (pair[side] != kNone)
        weight = std::max(weight, weightOfNode(diff_.module(side), pair[side], contracts_({side, pair[side]})));
    }
    if (weight == 0) continue;
    const double share = shareOfEdit(pair);
    heaviest = std::max(heaviest, weight * share);
    count += share;
  }
  return heaviest * std::pow(std::max(count, 1.0), kWorthOfSize);
}

RewriteWeight RewriteWeigher::weigh(const Rewrite& rewrite) const {
  RewriteWeight result{.instance = rewrite.patches.front()};
  double best = 0;
  for (const std::vector<NodePair>& patch : rewrite.patches | std::views::take(kMostInstancesWeighed)) {
    const double weight = weightOfPatch(patch);
    if (weight <= best) continue;
    best = weight;
    result.instance = patch;
  }
  // Where only a layer's weight is quantised, the layer itself is the same.
  const auto isWeight = [this](NodePair pair) {
    return sidesOf(pair) == kBothSides && diff_.module(kAfter).node(pair[kAfter]).opClass == OpClass::kConstant;
  };
  if (rewrite.isQuantisation && std::ranges::any_of(result.instance, isWeight)) best = kWeightOfLayer;
  result.isPlumbing = rewrite.rank > RewriteRank::kValues ||
                      best < (rewrite.kind == RewriteKind::kRewired ? kShareOfRewiring : kShareOfAdjustment);
  result.score = best * std::pow(static_cast<double>(rewrite.patches.size()), kWorthOfRepeats);
  // The edit is told where it was made, and its gradient only follows.
  const NodeRef first = latestOf(result.instance.front());
  if (isBackward(diff_.module(first.side), first.node)) result.score /= 2;
  return result;
}

std::vector<const Rewrite*> weightiestRewrites(const Diff& diff) {
  const RewriteWeigher weigher(
      diff, [&](NodeRef node) { return shownKindOf(diff.module(node.side), node.node) == OpKind::kContraction; });
  // They stand in one array, so their addresses keep the diff's order among equals.
  std::vector<std::tuple<bool, double, const Rewrite*>> weighed;
  for (const Rewrite& rewrite : diff.rewrites()) {
    const RewriteWeight weight = weigher.weigh(rewrite);
    weighed.emplace_back(weight.isPlumbing, -weight.score, &rewrite);
  }
  std::ranges::sort(weighed);
  std::vector<const Rewrite*> rewrites;
  rewrites.reserve(weighed.size());
  for (const auto& [isPlumbing, score, rewrite] : weighed) rewrites.push_back(rewrite);
  return rewrites;
}

}  // namespace opdiff
