#include "core/view/costs/cost_ranking.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/cost/stage.h"
#include "core/graph/borders.h"
#include "core/graph/provenance.h"

namespace opdiff {
namespace {

std::optional<RankedCost> unplacedCost(const SidedCosts& costs, Metric metric) {
  RankedCost rest{metric == Metric::kMemory ? "gaps, and buffers of no node" : "of no node", totalOf(costs, metric)};
  for (const Side side : kSides) {
    if (rest.cost.figures[side]) rest.cost.figures[side]->amount = costs[side]->unplaced(metric);
  }
  return rest.cost.weight().second > 0 ? std::optional(rest) : std::nullopt;
}

}  // namespace

CostRanker::CostRanker(SidedCosts costs, const Diff* diff, const LineFollower& followLine) : costs_(std::move(costs)) {
  groups_ = {groupByNode(diff), groupByLine(followLine), groupByScope()};
}

std::vector<CostRanker::Group> CostRanker::groupByNode(const Diff* diff) const {
  std::vector<Group> groups;
  Sided<std::vector<std::uint32_t>> groupOf;
  for (const Side side : {kAfter, kBefore}) {
    groupOf[side].assign(nodeCountOn(side), kNone);
    for (NodeId node = 0; node < nodeCountOn(side); ++node) {
      const NodeId kernel = kernelOf(costs_[side]->module(), node);
      std::uint32_t& group = groupOf[side][kernel];
      // A partner that has been fused since is no kernel, and has no group.
      if (group == kNone && side == kBefore && diff != nullptr && diff->partner(kBefore, kernel) != kNone)
        group = groupOf[kAfter][diff->partner(kBefore, kernel)];
      if (group == kNone) {
        group = static_cast<std::uint32_t>(groups.size());
        groups.push_back({costs_[side]->module().node(kernel).name.str()});
      }
      groups[group].nodes[side].push_back(node);
    }
  }
  return groups;
}

std::vector<CostRanker::Group> CostRanker::groupByLine(const LineFollower& followLine) const {
  // By the line, whether it is gone, and whether it is only a neighbour's.
  std::map<std::tuple<std::string_view, bool, bool>, SidedNodes> nodes;
  for (const Side side : kSides) {
    const bool isCompiled = nodeCountOn(side) > 0 && isOptimised(costs_[side]->module());
    for (NodeId node = 0; node < nodeCountOn(side); ++node) {
      const Module& module = costs_[side]->module();
      const std::string_view line = sourceLineOf(module, node);
      // What a compiler adds does serve its neighbour's line. An op that the author wrote may be from any other.
      const bool isNear = !isCompiled && !line.empty() && module.node(node).origin.frame == kNoFrame;
      const std::string_view now = side == kBefore && followLine && !line.empty() ? followLine(line) : line;
      nodes[now.empty() ? std::tuple(line, !line.empty(), isNear) : std::tuple(now, false, isNear)][side].push_back(
          node);
    }
  }
  std::vector<Group> groups;
  for (auto& [key, own] : nodes) {
    const auto [location, isGone, isNear] = key;
    const std::string line =
        std::string(isNear ? "near " : "") + (isGone ? "old " : "") + std::string(withoutFolders(location));
    groups.push_back({line.empty() ? "no source line" : line, std::move(own)});
  }
  return groups;
}

std::vector<CostRanker::Group> CostRanker::groupByScope() const {
  std::vector<Group> groups;
  absl::flat_hash_map<std::string, std::size_t> indices;
  for (const Side side : kSides) {
    for (NodeId node = 0; node < nodeCountOn(side); ++node) {
      const auto [found, isNew] = indices.try_emplace(wholeScope(costs_[side]->module(), node), groups.size());
      if (isNew) groups.push_back({found->first.empty() ? "no scope" : found->first});
      groups[found->second].nodes[side].push_back(node);
    }
  }
  return groups;
}

NodeRef CostRanker::heaviestOf(const Group& group, Metric metric, const SidedCost& cost) const {
  const auto amountOn = [&](Side side) { return cost.figures[side].value_or(Figure()).amount; };
  const Side side = amountOn(kAfter) >= amountOn(kBefore) ? kAfter : kBefore;
  const auto ownAmount = [&](NodeId node) { return costs_[side]->own(metric, node); };
  return {side, kernelOf(costs_[side]->module(), std::ranges::max(group.nodes[side], {}, ownAmount))};
}

std::vector<RankedCost> CostRanker::rank(Metric metric, CostGrouping grouping, std::size_t most) const {
  const Weigher weigher(costs_, metric);
  std::vector<std::pair<SidedCost, const Group*>> weighed;
  for (const Group& group : groups_[static_cast<std::size_t>(grouping)]) {
    const SidedCost cost = weigher.weighOwn(group.nodes);
    if (cost.weight().second > 0) weighed.emplace_back(cost, &group);
  }
  const std::optional<RankedCost> rest = unplacedCost(costs_, metric);
  if (rest) weighed.emplace_back(rest->cost, nullptr);
  std::ranges::stable_sort(weighed, std::greater(), [](const auto& entry) { return entry.first.weight(); });
  weighed.resize(std::min(weighed.size(), most));
  std::vector<RankedCost> ranked;
  ranked.reserve(weighed.size());
  for (const auto& [cost, group] : weighed) {
    ranked.push_back(group == nullptr ? *rest : RankedCost{group->title, cost, heaviestOf(*group, metric, cost)});
  }
  return ranked;
}

}  // namespace opdiff
