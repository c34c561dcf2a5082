#include "core/diff/match/name_trust.h"

#include <algorithm>

namespace opdiff {
namespace {

// Whether `holds(old, now)` for each slot that both nodes have.
template <typename Holds>
bool everySlot(const Matching& matching, NodeId before, Holds holds) {
  const std::span<const Edge> old = matching.module(kBefore).dataInputs(before);
  const std::span<const Edge> now = matching.module(kAfter).dataInputs(matching.partner(kBefore, before));
  for (std::size_t i = 0; i < std::min(old.size(), now.size()); ++i) {
    if (!holds(old[i].producer, now[i].producer)) return false;
  }
  return true;
}

}  // namespace

bool namesakesAreCredible(const ModulePair& modules, const std::vector<NodeId>& namesakes) {
  const auto [before, after] = modules;
  const auto sameDimensions = [](const Type* old, const Type* now) {
    return old->dimensions.empty() || now->dimensions.empty() || old->dimensions == now->dimensions;
  };
  for (NodeId node = 0; node < namesakes.size(); ++node) {
    if (namesakes[node] == kNone) continue;
    if (before->node(node).op != after->node(namesakes[node]).op) return false;
    const auto old = before->types(node);
    const auto now = after->types(namesakes[node]);
    if (!old.empty() && !now.empty() && !std::ranges::equal(old, now, sameDimensions)) return false;
  }
  const auto shared =
      static_cast<std::size_t>(std::ranges::count_if(namesakes, [](NodeId node) { return node != kNone; }));
  return 2 * shared > std::min(before->nodes().size(), after->nodes().size());
}

bool hasCrossedEdges(const Matching& matching) {
  const auto isUncrossed = [&](NodeId old, NodeId now) {
    return matching.partner(kBefore, old) == now || matching.isFree(kBefore, old) || matching.isFree(kAfter, now);
  };
  for (NodeId node = 0; node < matching.module(kBefore).nodes().size(); ++node) {
    if (!matching.isFree(kBefore, node) && !everySlot(matching, node, isUncrossed)) return true;
  }
  return false;
}

std::int64_t countDisturbed(const ProfilePair& profiles, const Matching& matching) {
  const auto arePartners = [&](NodeId old, NodeId now) { return matching.partner(kBefore, old) == now; };
  auto count = static_cast<std::int64_t>(matching.freeCount(kBefore) + matching.freeCount(kAfter));
  for (NodeId node = 0; node < matching.module(kBefore).nodes().size(); ++node) {
    if (matching.isFree(kBefore, node)) continue;
    const NodeId partner = matching.partner(kBefore, node);
    count += profiles[kBefore]->label(kExact, node) != profiles[kAfter]->label(kExact, partner) ||
             !everySlot(matching, node, arePartners);
  }
  return count;
}

}  // namespace opdiff
