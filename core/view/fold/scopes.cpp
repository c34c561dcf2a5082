#include "core/view/fold/scopes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr double kDominantShare = 0.7;
constexpr int kDeepestScope = 16;
constexpr std::size_t kLongestName = 26;

// The groups one level down. Nodes that lie directly in `parent` make a group with its path.
std::vector<ScopeGroup> divide(const RankedGraph& ranked, const ScopeGroup& parent) {
  std::vector<ScopeGroup> groups;
  absl::flat_hash_map<Symbol, std::size_t> byPath;
  for (const UnionNodeId node : parent.nodes) {
    const auto [side, id] = ranked.scope[node];
    const ScopeTree& tree = ranked.graph.viewed().module(side).scopes();
    const Scope& scope = tree[tree.ancestorAt(id, parent.scope.depth + 1)];
    const auto [found, isNew] = byPath.try_emplace(scope.path, groups.size());
    if (isNew) groups.push_back({scope, {}});
    groups[found->second].nodes.push_back(node);
  }
  return groups;
}

std::string range(std::string_view first, std::string_view last) {
  if (first == last) return std::string(first);
  return shortened(first, kLongestName) + " … " + shortened(last, kLongestName);
}

}  // namespace

std::vector<ScopeGroup> groupByScope(const RankedGraph& ranked, std::span<const UnionNodeId> nodes) {
  const auto sizeOf = [](const ScopeGroup& group) { return group.nodes.size(); };
  std::vector<ScopeGroup> groups{{.nodes = {nodes.begin(), nodes.end()}}};
  for (int depth = 0; depth < kDeepestScope; ++depth) {
    const auto largest = std::ranges::max_element(groups, {}, sizeOf);
    if (static_cast<double>(largest->nodes.size()) < kDominantShare * static_cast<double>(nodes.size())) break;
    std::vector<ScopeGroup> parts = divide(ranked, *largest);
    if (parts.empty() || (parts.size() == 1 && parts[0].scope.path == largest->scope.path)) break;
    groups.erase(largest);
    std::ranges::move(parts, std::back_inserter(groups));
  }
  return groups;
}

std::string describeScopes(const RankedGraph& ranked, std::span<const UnionNodeId> nodes) {
  std::vector<ScopeGroup> groups = groupByScope(ranked, nodes);
  std::erase_if(groups, [](const ScopeGroup& group) { return group.scope.name.empty(); });
  if (groups.empty()) {
    return range(ranked.graph.latestNode(nodes.front()).name.view(), ranked.graph.latestNode(nodes.back()).name.view());
  }
  // A few strays should not give the whole its name.
  const std::size_t average = nodes.size() / groups.size();
  const std::size_t largest =
      std::ranges::max_element(groups, {}, [](auto& g) { return g.nodes.size(); })->nodes.size();
  std::erase_if(groups, [&](const ScopeGroup& group) { return group.nodes.size() * 4 < std::min(average, largest); });
  std::ranges::stable_sort(groups, {},
                           [&](const ScopeGroup& group) { return ranked.place[group.nodes[group.nodes.size() / 2]]; });
  // A gradient's scopes end where the forward ones begin, and one name must not stand for all between.
  const auto first = std::ranges::find_if(
      groups, [&](const ScopeGroup& group) { return group.scope.name != groups.back().scope.name; });
  return range(first == groups.end() ? groups.back().scope.name : first->scope.name, groups.back().scope.name);
}

}  // namespace opdiff
