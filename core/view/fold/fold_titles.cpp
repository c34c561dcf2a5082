#include "core/view/fold/fold_titles.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/base/text.h"
#include "core/view/navigate/rewrite_weight.h"
#include "core/view/outline/telling_ops.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestEndOfFold = 30;
// A part names a fold that has a third of it, or of which it makes up a fifth.
constexpr std::size_t kLeastShareOfPart = 3;
constexpr std::size_t kLeastShareOfFold = 5;

struct Extent {
  // Innermost parts.
  PartId first = kWholeModel;
  PartId last = kWholeModel;
  // It has less than half of the nodes from the one to the other.
  bool isSparse = false;
};

// A few strays should not give the whole its name.
Extent extentOf(const RankedGraph& ranked, std::span<const UnionNodeId> nodes) {
  std::map<PartId, std::size_t> all;
  for (const UnionNodeId node : nodes) ++all[ranked.part[node]];
  std::map<PartId, std::size_t> main;
  std::size_t held = 0;
  for (const auto& [part, count] : all) {
    const bool isStray =
        count * kLeastShareOfPart < ranked.sizeOfPart[part] && count * kLeastShareOfFold < nodes.size();
    if (isStray || standsApart(ranked.outline.part(part).kind)) continue;
    main.emplace(part, count);
    held += count;
  }
  const std::map<PartId, std::size_t>& named = 2 * held > nodes.size() ? main : all;
  Extent extent{named.begin()->first, named.rbegin()->first};
  const auto spanned = std::span(ranked.sizeOfPart).subspan(extent.first, extent.last + 1 - extent.first);
  extent.isSparse = 2 * nodes.size() < std::reduce(spanned.begin(), spanned.end(), std::size_t{0});
  return extent;
}

// Its title says which it is, where a range's or a repeat's says how many.
bool hasName(const Part& part) {
  return !part.isRange && part.kind != PartKind::kRepeat && part.kind != PartKind::kModel;
}

// The outermost part inside `common` that starts, or ends, with this one and has a name.
PartId widened(const Outline& outline, PartId end, PartId common, bool isFirst) {
  PartId named = end;
  for (PartId at = end; outline.part(at).parent != common; at = outline.part(at).parent) {
    const std::vector<PartId>& siblings = outline.part(outline.part(at).parent).children;
    if (at != (isFirst ? siblings.front() : siblings.back())) break;
    if (hasName(outline.part(outline.part(at).parent))) named = outline.part(at).parent;
  }
  return named;
}

// The titles that place a part, from `around` up to `limit`: its phase, and the nearest scope.
std::string qualifierOf(const Outline& outline, PartId around, PartId limit) {
  std::string qualifier;
  for (PartId at = around; at != limit && at != kNone; at = outline.part(at).parent) {
    const Part& part = outline.part(at);
    if (part.phase > Phase::kForward && outline.part(part.parent).phase == Phase::kNoPhase)
      return std::string(nameOf(part.phase)) + " · " + qualifier;
    if (qualifier.empty() && hasName(part) && part.phase == outline.part(part.parent).phase)
      qualifier = part.title + " · ";
  }
  return qualifier;
}

bool spans(const Outline& outline, PartId outer, PartId first, PartId last) {
  const auto isWithin = [&](PartId id) { return id >= first && id <= last; };
  for (PartId id = outer; id < outline.parts().size() && outline.holds(outer, id); ++id) {
    if (outline.part(id).children.empty() && !isWithin(id)) return false;
  }
  return true;
}

std::string titleOfExtent(const Outline& outline, const Extent& extent) {
  const PartId first = extent.first;
  const PartId last = extent.last;
  const Phase early = outline.part(first).phase;
  const Phase late = outline.part(last).phase;
  if (extent.isSparse && early != late && early != Phase::kNoPhase && late != Phase::kNoPhase)
    return std::string(nameOf(early)) + " … " + std::string(nameOf(late));
  PartId common = first;
  while (!outline.holds(common, last)) common = outline.part(common).parent;
  if (spans(outline, common, first, last))
    return qualifierOf(outline, outline.part(common).parent, kNone) + outline.part(common).title;
  const auto labelOf = [&](PartId end, bool isFirst) {
    const Part& part = outline.part(widened(outline, end, common, isFirst));
    return shortened(qualifierOf(outline, part.parent, common) + part.title, kLongestEndOfFold);
  };
  return qualifierOf(outline, common, kNone) + labelOf(first, true) + " … " + labelOf(last, false);
}

}  // namespace

std::string titleOfFold(const RankedGraph& ranked, std::span<const UnionNodeId> nodes) {
  const Extent extent = extentOf(ranked, nodes);
  return (extent.isSparse ? "some of " : "") + titleOfExtent(ranked.outline, extent);
}

std::string titleByOps(const RankedGraph& ranked, std::span<const UnionNodeId> nodes) {
  const UnionNodeId chief = std::ranges::max(nodes, {}, [&](UnionNodeId node) {
    const NodeRef ref = latestOf(ranked.graph.node(node).pair);
    const Module& module = ranked.graph.viewed().module(ref.side);
    const bool contracts = (setOf(tellingOpOf(module.node(ref.node))) & kProducts) != 0;
    return std::pair(weightOfNode(module, ref.node, contracts), ranked.place[node]);
  });
  return ranked.graph.latestNode(chief).op.str() + ", …";
}

}  // namespace opdiff
