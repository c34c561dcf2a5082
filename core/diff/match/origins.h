// What the nodes' origins say about who is who: the names that the framework gave to their ops, and their source
// stacks. A compiler hands both on. An edit shifts them, so each counts only if the pairs that are sure bear it out.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "core/diff/matching.h"

namespace opdiff {

// What two origins have in common, from most to least.
enum OriginLevel : std::uint8_t {
  kWholeOrigin,
  kScopeAndStack,  // a transpose that was folded into a dot leaves its name on it
  kOpNameAlone,
  kOriginLevels,
};

class Origins {
 public:
  // Says nothing about any node.
  Origins() = default;
  explicit Origins(const Matching& sure);

  bool saysNothing() const { return nodes_[kBefore].empty() || nodes_[kAfter].empty(); }
  // Those that were free and have an origin, and all that share one with such a node.
  std::span<const NodeId> nodes(Side side) const { return nodes_[side]; }
  // 0 for any other node, and for one that lacks what this level needs.
  Hash key(OriginLevel level, Side side, NodeId node) const {
    return saysNothing() || rows_[side][node] == kNone ? 0 : keys_[side][rows_[side][node]][level];
  }
  // kOriginLevels if they share none.
  OriginLevel shared(Sided<NodeId> nodes) const;
  // They share none, and one of them has an origin that other nodes of the other side have.
  bool conflict(Sided<NodeId> nodes) const;

 private:
  using Keys = std::array<Hash, kOriginLevels>;

  template <typename KeysOf>
  void noteNodes(const Matching& sure, KeysOf keysOf);

  // By node, its place in the next two, or kNone.
  Sided<std::vector<std::uint32_t>> rows_;
  Sided<std::vector<NodeId>> nodes_;
  Sided<std::vector<Keys>> keys_;
  Sided<absl::flat_hash_set<Hash>> present_;
};

}  // namespace opdiff
