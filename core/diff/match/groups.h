// Grouping the nodes of both sides by a key, in an order that depends on neither the side nor the file's order.
#pragma once

#include <algorithm>
#include <compare>
#include <span>
#include <vector>

#include "core/base/hash.h"
#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

struct KeyedNode {
  Hash key = 0;
  std::uint32_t tieBreak = 0;
  NodeId node = kNone;

  auto operator<=>(const KeyedNode&) const = default;
};

inline constexpr std::size_t kFewestForBuckets = 48;

// As std::sort, but in time that grows only as their number does.
void sortManyNodes(std::span<KeyedNode> nodes);

using Group = Sided<std::span<KeyedNode>>;

inline Group groupOf(Sided<std::vector<KeyedNode>>& nodes) { return {nodes[kBefore], nodes[kAfter]}; }
inline std::size_t combinationsOf(const Group& group) { return group[kBefore].size() * group[kAfter].size(); }
inline Sided<NodeId> firstOf(const Group& group) { return {group[kBefore][0].node, group[kAfter][0].node}; }
// Whether it has one node on each side, however often.
inline bool isOnePair(const Group& group) {
  return std::ranges::all_of(group, [](std::span<KeyedNode> nodes) { return nodes.front().node == nodes.back().node; });
}

// Calls `visit(Sided<NodeId>)` for the first of each side, then for the second, as far as both have any.
template <typename Visit>
void forEachPairInOrder(const Group& group, Visit visit) {
  for (std::size_t i = 0; i < std::min(group[kBefore].size(), group[kAfter].size()); ++i)
    visit(Sided<NodeId>{group[kBefore][i].node, group[kAfter][i].node});
}

// Sorts `nodes`, and calls `visit(Group)` for each key that both sides have. `visit` may rekey its group.
template <typename Visit>
void forEachGroup(Group nodes, Visit visit) {
  if (combinationsOf(nodes) == 0) return;
  for (const std::span<KeyedNode> side : nodes) {
    if (side.size() < kFewestForBuckets) {
      std::sort(side.begin(), side.end());
    } else {
      sortManyNodes(side);
    }
  }
  while (!nodes[kBefore].empty() && !nodes[kAfter].empty()) {
    const Hash key = std::min(nodes[kBefore].front().key, nodes[kAfter].front().key);
    Group group;
    for (const Side side : kSides) {
      std::size_t size = 0;
      while (size < nodes[side].size() && nodes[side][size].key == key) ++size;
      group[side] = nodes[side].first(size);
      nodes[side] = nodes[side].subspan(size);
    }
    if (combinationsOf(group) > 0) visit(group);
  }
}

}  // namespace opdiff
