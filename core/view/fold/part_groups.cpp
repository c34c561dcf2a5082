#include "core/view/fold/part_groups.h"

#include <algorithm>
#include <map>

namespace opdiff {
namespace {

constexpr double kDominantShare = 0.7;

std::vector<PartGroup> divide(const RankedGraph& ranked, const PartGroup& outer) {
  std::map<PartId, std::vector<UnionNodeId>> byChild;
  for (const UnionNodeId node : outer.nodes)
    byChild[ranked.outline.childTowards(outer.part, ranked.part[node])].push_back(node);
  std::vector<PartGroup> groups;
  groups.reserve(byChild.size());
  for (auto& [part, nodes] : byChild) groups.push_back({part, std::move(nodes)});
  return groups;
}

}  // namespace

std::vector<PartGroup> groupByPart(const RankedGraph& ranked, std::span<const UnionNodeId> nodes,
                                   std::size_t mostGroups) {
  std::vector<PartGroup> groups{{.nodes = {nodes.begin(), nodes.end()}}};
  while (true) {
    const auto largest = std::ranges::max_element(groups, {}, [](const PartGroup& any) { return any.nodes.size(); });
    const bool dominates =
        static_cast<double>(largest->nodes.size()) >= kDominantShare * static_cast<double>(nodes.size());
    if (!dominates || ranked.outline.part(largest->part).children.empty()) return groups;
    std::vector<PartGroup> inner = divide(ranked, *largest);
    if (groups.size() > 1 && groups.size() + inner.size() - 1 > mostGroups) return groups;
    groups.erase(largest);
    std::ranges::move(inner, std::back_inserter(groups));
  }
}

}  // namespace opdiff
