#include "core/diff/match/origins.h"

#include <absl/container/flat_hash_set.h>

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

class OriginReader {
 public:
  explicit OriginReader(const Module& module) : module_(module), isCalled_(module.graphs().size()) {
    for (GraphId graph = 0; graph < isCalled_.size(); ++graph) isCalled_[graph] = !nameOfCall(module, graph).empty();
  }

  OriginParts of(NodeId id) const {
    const Node& node = module_.node(id);
    if (isCalled_[node.graph] && !node.origin.opName.empty())
      return {hashBytes(wholeOpName(module_, id)), hashBytes(wholeScope(module_, id)), module_.frame(id).key};
    return {node.origin.opName.hash(), module_.scope(id).path.hash(), module_.frame(id).key};
  }

 private:
  const Module& module_;
  std::vector<bool> isCalled_;
};

bool hasOrigins(const Module& module) {
  return !module.frames().empty() ||
         std::ranges::any_of(module.nodes(), [](const Node& node) { return !node.origin.opName.empty(); });
}

// A large module is judged by a sample.
bool isBorneOut(const Matching& sure, const Sided<OriginReader>& readers, Hash OriginParts::* part) {
  const Module& module = sure.module(kBefore);
  const std::size_t stride = (module.nodes().size() / kMostPairsJudged) | 1U;
  std::size_t judged = 0;
  std::size_t shifted = 0;
  for (NodeId node = 0; node < module.nodes().size(); node += stride) {
    if (sure.isFree(kBefore, node)) continue;
    const Sided<Hash> values{readers[kBefore].of(node).*part, readers[kAfter].of(sure.partner(kBefore, node)).*part};
    if (values[kBefore] == 0 || values[kAfter] == 0) continue;
    ++judged;
    shifted += values[kBefore] != values[kAfter];
  }
  return 100 * shifted <= kMostShiftedPercent * judged + 100 * kShiftedByChance;
}

}  // namespace

Origins::Origins(const Matching& sure) {
  if (!hasOrigins(sure.module(kBefore)) || !hasOrigins(sure.module(kAfter))) return;
  const Sided<OriginReader> readers{OriginReader(sure.module(kBefore)), OriginReader(sure.module(kAfter))};
  const bool trustsNames = isBorneOut(sure, readers, &OriginParts::scope);
  const bool trustsStacks = isBorneOut(sure, readers, &OriginParts::stack);
  if (!trustsNames && !trustsStacks) return;
  const auto keysOf = [&](Side side, NodeId node) {
    const OriginParts parts = readers[side].of(node);
    const Hash name = trustsNames ? parts.name : 0;
    const Hash stack = trustsStacks ? parts.stack : 0;
    return Keys{name == 0 && stack == 0 ? 0 : mixHash(name, stack),
                stack == 0 ? 0 : mixHash(trustsNames ? parts.scope : 0, stack), name};
  };
  noteNodes(sure, keysOf);
}

template <typename KeysOf>
void Origins::noteNodes(const Matching& sure, KeysOf keysOf) {
  absl::flat_hash_set<Hash> ofFreeNodes;
  for (const Side side : kSides) {
    for (NodeId node = 0; node < sure.module(side).nodes().size(); ++node) {
      if (!sure.isFree(side, node)) continue;
      for (const Hash key : keysOf(side, node)) ofFreeNodes.insert(key);
    }
  }
  ofFreeNodes.erase(0);
  for (const Side side : kSides) {
    rows_[side].assign(sure.module(side).nodes().size(), kNone);
    for (NodeId node = 0; node < rows_[side].size(); ++node) {
      const Keys keys = keysOf(side, node);
      // Equal whole origins agree in one of the others.
      if (!ofFreeNodes.contains(keys[kScopeAndStack]) && !ofFreeNodes.contains(keys[kOpNameAlone])) continue;
      rows_[side][node] = static_cast<std::uint32_t>(nodes_[side].size());
      nodes_[side].push_back(node);
      keys_[side].push_back(keys);
      present_[side].insert(keys[kWholeOrigin]);
    }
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
  const Sided<Hash> whole{key(kWholeOrigin, kBefore, nodes[kBefore]), key(kWholeOrigin, kAfter, nodes[kAfter])};
  return whole[kBefore] != 0 && whole[kAfter] != 0 && shared(nodes) > kScopeAndStack &&
         (present_[kAfter].contains(whole[kBefore]) || present_[kBefore].contains(whole[kAfter]));
}

}  // namespace opdiff
