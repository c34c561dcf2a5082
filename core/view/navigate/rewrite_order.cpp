#include "core/view/navigate/rewrite_order.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/diff/plumbing.h"
#include "core/graph/cost_rules.h"

namespace opdiff {
namespace {

// By OpKind.
constexpr std::array kWeightsOfKinds{30.0, 30.0, 2.0, 1.0, 0.3, 0.3, 0.3};
constexpr double kWeightOfPlumbing = 0.001;
constexpr double kShareOfMereRewiring = 0.01;
constexpr std::size_t kMostNodesWeighed = 200;

double weightOfChange(const Diff& diff, Side side, NodeId node) {
  const Module& module = diff.module(side);
  const Type* type = module.typeOf({node});
  if (isPlumbing(module.node(node)) || (type != nullptr && type->dimensions == "[]")) return kWeightOfPlumbing;
  const std::span<const Change> changes = diff.changes(side, node);
  const bool isOnlyRewired = !changes.empty() && std::ranges::all_of(changes, &Change::isRewiring);
  return kWeightsOfKinds[static_cast<int>(kindOf(module, node))] * (isOnlyRewired ? kShareOfMereRewiring : 1);
}

// Its patches are alike, so the first stands for all.
double weightOfRewrite(const Diff& diff, const Rewrite& rewrite) {
  const std::span<const NodePair> patch = rewrite.patches.front();
  double heaviest = 0;
  for (const NodePair& pair : patch.first(std::min(patch.size(), kMostNodesWeighed))) {
    for (const Side side : kSides) {
      if (pair[side] != kNone) heaviest = std::max(heaviest, weightOfChange(diff, side, pair[side]));
    }
  }
  return heaviest * std::sqrt(static_cast<double>(nodeCount(rewrite)));
}

}  // namespace

std::vector<const Rewrite*> weightiestRewrites(const Diff& diff) {
  // They stand in one array, so their addresses keep the diff's order among equals.
  std::vector<std::tuple<RewriteRank, double, const Rewrite*>> weighed;
  for (const Rewrite& rewrite : diff.rewrites()) weighed.emplace_back(rewrite.rank, -weightOfRewrite(diff, rewrite), &rewrite);
  std::ranges::sort(weighed);
  std::vector<const Rewrite*> rewrites;
  rewrites.reserve(weighed.size());
  for (const auto& [rank, weight, rewrite] : weighed) rewrites.push_back(rewrite);
  return rewrites;
}

}  // namespace opdiff
