#include "core/diff/match/origins.h"

#include <algorithm>

#include "core/diff/match/weights.h"
#include "core/graph/provenance.h"

namespace opdiff {
namespace {

// 0 for what a node lacks.
struct OriginParts {
  Hash name = 0;
  Hash scope = 0;
  Hash stack = 0;
};

std::vector<OriginParts> originPartsOf(const Module& module) {
  std::vector<OriginParts> all(module.nodes().size());
  for (GraphId graph = 0; graph < module.graphs().size(); ++graph) {
    const bool isCalled = !nameOfCall(module, graph).empty();
    for (const NodeId id : module.graph(graph).nodes) {
      const Symbol name = module.node(id).origin.opName;
      all[id] = {name.hash(), module.scope(id).path.hash(), module.frame(id).key};
      if (!isCalled || name.empty()) continue;
      all[id].name = hashBytes(wholeOpName(module, id));
      all[id].scope = hashBytes(wholeScope(module, id));
    }
  }
  return all;
}

bool hasOrigins(const Module& module) {
  return !module.frames().empty() ||
         std::ranges::any_of(module.nodes(), [](const Node& node) { return !node.origin.opName.empty(); });
}

}  // namespace

Origins::Origins(const Matching& sure) {
  if (!hasOrigins(sure.module(kBefore)) || !hasOrigins(sure.module(kAfter))) return;
  const Sided<std::vector<OriginParts>> parts{originPartsOf(sure.module(kBefore)), originPartsOf(sure.module(kAfter))};
  const auto isBorneOut = [&, pairs = sure.pairs()](Hash OriginParts::* part) {
    std::size_t judged = 0;
    std::size_t shifted = 0;
    for (const auto [before, after] : pairs) {
      const Sided<Hash> values{parts[kBefore][before].*part, parts[kAfter][after].*part};
      if (values[kBefore] == 0 || values[kAfter] == 0) continue;
      ++judged;
      shifted += values[kBefore] != values[kAfter];
    }
    return 100 * shifted <= kMostShiftedPercent * judged + 100 * kShiftedByChance;
  };
  const bool trustsNames = isBorneOut(&OriginParts::scope);
  const bool trustsStacks = isBorneOut(&OriginParts::stack);
  if (!trustsNames && !trustsStacks) return;

  Sided<absl::flat_hash_set<Hash>> present;
  for (const Side side : kSides) {
    keys_[side].reserve(parts[side].size());
    for (const OriginParts& each : parts[side]) {
      const Hash name = trustsNames ? each.name : 0;
      const Hash stack = trustsStacks ? each.stack : 0;
      keys_[side].push_back({name == 0 && stack == 0 ? 0 : mixHash(name, stack),
                             stack == 0 ? 0 : mixHash(trustsNames ? each.scope : 0, stack), name});
      present[side].insert(keys_[side].back()[kWholeOrigin]);
    }
  }
  for (const Side side : kSides) {
    for (const auto& keys : keys_[side]) recurs_[side].push_back(present[otherSide(side)].contains(keys[kWholeOrigin]));
  }
}

OriginLevel Origins::shared(Sided<NodeId> nodes) const {
  for (const OriginLevel level : {kWholeOrigin, kScopeAndStack, kOpNameAlone}) {
    const Hash own = key(level, kBefore, nodes[kBefore]);
    if (own != 0 && own == key(level, kAfter, nodes[kAfter])) return level;
  }
  return kOriginLevels;
}

bool Origins::conflict(Sided<NodeId> nodes) const {
  const auto isKnown = [&](Side side) { return key(kWholeOrigin, side, nodes[side]) != 0; };
  return isKnown(kBefore) && isKnown(kAfter) && shared(nodes) > kScopeAndStack &&
         (recurs_[kBefore][nodes[kBefore]] || recurs_[kAfter][nodes[kAfter]]);
}

}  // namespace opdiff
