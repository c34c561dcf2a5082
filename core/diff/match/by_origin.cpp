// The stage that pairs nodes by where they came from.
#include <algorithm>

#include "core/diff/match/stages.h"
#include "core/diff/match/weights.h"

namespace opdiff {
namespace {

// A compiler also puts an op's origin on the casts, slices, tuples and collectives that it sets around the op.
bool isPrincipal(const Node& node) {
  return node.opClass == OpClass::kCompute && node.law != Law::kIdentity && !movesElements(node.law);
}

class OriginMatcher {
 public:
  explicit OriginMatcher(Growth& growth) : growth_(growth), matching_(growth.matching()) {}

  // Calls `visit(Group)` for the nodes that share an origin, paired or not, if each side has a free one among them.
  template <typename Visit>
  void forEachOrigin(OriginLevel level, Visit visit) {
    const auto keyOf = [&](Side side, NodeId node) {
      return growth_.features(side).isInReducer(node) ? 0 : growth_.origins().key(level, side, node);
    };
    Sided<absl::flat_hash_set<Hash>> open;
    for (const Side side : kSides) {
      for (const NodeId node : growth_.origins().nodes(side)) {
        if (matching_.isFree(side, node)) open[side].insert(keyOf(side, node));
      }
    }
    Sided<std::vector<KeyedNode>> nodes;
    for (const Side side : kSides) {
      for (const NodeId node : growth_.origins().nodes(side)) {
        const Hash key = keyOf(side, node);
        if (key != 0 && open[kBefore].contains(key) && open[kAfter].contains(key))
          nodes[side].push_back(growth_.keyed(side, node, key));
      }
    }
    forEachGroup(groupOf(nodes), visit);
  }

  // Where one side has only one, the other's are its copies or were merged into it, so any of them is right.
  void offerSameOps(const Group& origin, bool uniqueOnly) {
    for (const Side side : kSides) {
      for (KeyedNode& entry : origin[side]) entry.key = growth_.features(side).label(kSameOp, entry.node);
    }
    forEachGroup(origin, [&](const Group& all) {
      const bool isUnique = std::min(all[kBefore].size(), all[kAfter].size()) == 1;
      if (uniqueOnly && !isUnique) return;
      Sided<std::vector<KeyedNode>> free =
          select(all, [this](Side side, NodeId node) { return matching_.isFree(side, node); });
      if (!isUnique) return growth_.offerAlike(groupOf(free), Evidence::kOrigin);
      for (std::vector<KeyedNode>& nodes : free) nodes.resize(std::min(nodes.size(), kMostCombinations));
      growth_.offerAll(groupOf(free), Evidence::kOrigin, kUniqueOrigin);
    });
  }

  // An op may have become another, such as a library's call. Only one that is alone in its origin needs no more.
  void offerLowered(const Group& origin) {
    Sided<std::vector<KeyedNode>> ops =
        select(origin, [this](Side side, NodeId node) { return isPrincipal(matching_.module(side).node(node)); });
    const auto isLibraryCall = [this](Side side, NodeId node) { return matching_.module(side).node(node).needsDetail; };
    const Sided<std::vector<KeyedNode>> calls = select(groupOf(ops), isLibraryCall);
    for (const Side side : kSides) {
      if (!calls[side].empty() && calls[otherSide(side)].empty()) ops[side] = calls[side];
    }
    const std::size_t combinations = combinationsOf(groupOf(ops));
    if (combinations > kMostCombinations) return;
    for (const KeyedNode& before : ops[kBefore]) {
      for (const KeyedNode& after : ops[kAfter])
        growth_.offerAnyOps({before.node, after.node}, Evidence::kOrigin, combinations == 1 ? kUniqueOrigin : 0);
    }
  }

 private:
  template <typename Fits>
  static Sided<std::vector<KeyedNode>> select(const Group& group, Fits fits) {
    Sided<std::vector<KeyedNode>> nodes;
    for (const Side side : kSides) {
      std::ranges::copy_if(group[side], std::back_inserter(nodes[side]),
                           [&](const KeyedNode& entry) { return fits(side, entry.node); });
    }
    return nodes;
  }

  Growth& growth_;
  const Matching& matching_;
};

}  // namespace

void pairByOrigin(Growth& growth) {
  growth.heedOrigins();
  if (growth.origins().saysNothing()) return growth.grow(kGoodScore);
  OriginMatcher matcher(growth);
  matcher.forEachOrigin(kWholeOrigin, [&](const Group& origin) {
    matcher.offerSameOps(origin, /*uniqueOnly=*/true);
    matcher.offerLowered(origin);
  });
  growth.grow(kGoodScore);
  for (const OriginLevel level : {kWholeOrigin, kScopeAndStack, kOpNameAlone}) {
    matcher.forEachOrigin(level, [&](const Group& origin) {
      matcher.offerSameOps(origin, /*uniqueOnly=*/false);
      if (level != kWholeOrigin) matcher.offerLowered(origin);
    });
    growth.grow(kGoodScore);
  }
}

}  // namespace opdiff
