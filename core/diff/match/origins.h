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

  bool saysNothing() const { return keys_[kBefore].empty(); }
  // 0 if the node has none.
  Hash key(OriginLevel level, Side side, NodeId node) const { return saysNothing() ? 0 : keys_[side][node][level]; }
  // kOriginLevels if they share none.
  OriginLevel shared(Sided<NodeId> nodes) const;
  // They share none, and one of them has an origin that other nodes of the other side have.
  bool conflict(Sided<NodeId> nodes) const;

 private:
  Sided<std::vector<std::array<Hash, kOriginLevels>>> keys_;
  Sided<std::vector<bool>> recurs_;
};

}  // namespace opdiff
