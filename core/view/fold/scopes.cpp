#include "core/view/fold/scopes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr double kDominantShare = 0.7;
constexpr int kDeepestScope = 16;
constexpr std::size_t kLongestName = 26;

// Where the part of `scope` that starts at `from` ends. JAX puts slashes inside brackets: "jvp(block/attention)".
std::size_t endOfPart(std::string_view scope, std::size_t from) {
  int depth = 0;
  for (std::size_t at = from; at < scope.size(); ++at) {
    if (scope[at] == '(' || scope[at] == '[') ++depth;
    if (scope[at] == ')' || scope[at] == ']') --depth;
    if (scope[at] == '/' && depth <= 0) return at;
  }
  return scope.size();
}

// The groups one level down. Units that lie directly in `parent` make a group with its path.
std::vector<ScopeGroup> divide(const Outline& outline, const ScopeGroup& parent) {
  std::vector<ScopeGroup> groups;
  absl::flat_hash_map<std::string_view, std::size_t> byPath;
  absl::flat_hash_map<Symbol, std::size_t> byScope;
  const std::size_t start = parent.path.empty() ? 0 : parent.path.size() + 1;
  for (const UnitId unit : parent.units) {
    const auto [known, isNewScope] = byScope.try_emplace(outline.scope[unit]);
    if (isNewScope) {
      const std::string_view scope = outline.scope[unit].view();
      const std::string_view path = scope.substr(0, endOfPart(scope, start));
      const auto [found, isNewPath] = byPath.try_emplace(path, groups.size());
      if (isNewPath) groups.push_back({path, path.size() > start ? path.substr(start) : parent.name, {}});
      known->second = found->second;
    }
    groups[known->second].units.push_back(unit);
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
    if (parts.empty() || (parts.size() == 1 && parts[0].path == largest->path)) break;
    groups.erase(largest);
    std::ranges::move(parts, std::back_inserter(groups));
  }
  return groups;
}

std::string describeScopes(const Outline& outline, std::span<const UnitId> units) {
  std::vector<ScopeGroup> groups = groupByScope(outline, units);
  std::erase_if(groups, [](const ScopeGroup& group) { return group.name.empty(); });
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
  const auto first =
      std::ranges::find_if(groups, [&](const ScopeGroup& group) { return group.name != groups.back().name; });
  return range(first == groups.end() ? groups.back().name : first->name, groups.back().name);
}

}  // namespace opdiff
