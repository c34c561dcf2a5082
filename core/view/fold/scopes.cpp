#include "core/view/fold/scopes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr double kDominantShare = 0.7;
constexpr int kDeepestScope = 16;
constexpr std::size_t kLongestName = 26;

// The groups one level down. Units that lie directly in `parent` make a group with its path.
std::vector<ScopeGroup> divide(const Outline& outline, const ScopeGroup& parent) {
  std::vector<ScopeGroup> groups;
  absl::flat_hash_map<Symbol, std::size_t> byPath;
  for (const UnitId unit : parent.units) {
    const auto [side, id] = outline.scope[unit];
    const ScopeTree& tree = outline.graph.viewed().module(side).scopes();
    const Scope& scope = tree[tree.ancestorAt(id, parent.scope.depth + 1)];
    const auto [found, isNew] = byPath.try_emplace(scope.path, groups.size());
    if (isNew) groups.push_back({scope, {}});
    groups[found->second].units.push_back(unit);
  }
  return groups;
}

std::string range(std::string_view first, std::string_view last) {
  if (first == last) return std::string(first);
  return shortened(first, kLongestName) + " … " + shortened(last, kLongestName);
}

}  // namespace

std::vector<ScopeGroup> groupByScope(const Outline& outline, std::span<const UnitId> units) {
  const auto sizeOf = [](const ScopeGroup& group) { return group.units.size(); };
  std::vector<ScopeGroup> groups{{.units = {units.begin(), units.end()}}};
  for (int depth = 0; depth < kDeepestScope; ++depth) {
    const auto largest = std::ranges::max_element(groups, {}, sizeOf);
    if (static_cast<double>(largest->units.size()) < kDominantShare * static_cast<double>(units.size())) break;
    std::vector<ScopeGroup> parts = divide(outline, *largest);
    if (parts.empty() || (parts.size() == 1 && parts[0].scope.path == largest->scope.path)) break;
    groups.erase(largest);
    std::ranges::move(parts, std::back_inserter(groups));
  }
  return groups;
}

std::string describeScopes(const Outline& outline, std::span<const UnitId> units) {
  std::vector<ScopeGroup> groups = groupByScope(outline, units);
  std::erase_if(groups, [](const ScopeGroup& group) { return group.scope.name.empty(); });
  if (groups.empty()) {
    return range(outline.graph.node(units.front()).name.view(), outline.graph.node(units.back()).name.view());
  }
  // A few strays should not give the whole its name.
  const std::size_t average = units.size() / groups.size();
  const std::size_t largest =
      std::ranges::max_element(groups, {}, [](auto& g) { return g.units.size(); })->units.size();
  std::erase_if(groups, [&](const ScopeGroup& group) { return group.units.size() * 4 < std::min(average, largest); });
  std::ranges::stable_sort(groups, {},
                           [&](const ScopeGroup& group) { return outline.place[group.units[group.units.size() / 2]]; });
  // A gradient's scopes end where the forward ones begin, and one name must not stand for all between.
  const auto first = std::ranges::find_if(
      groups, [&](const ScopeGroup& group) { return group.scope.name != groups.back().scope.name; });
  return range(first == groups.end() ? groups.back().scope.name : first->scope.name, groups.back().scope.name);
}

}  // namespace opdiff
