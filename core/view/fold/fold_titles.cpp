#include "core/view/fold/fold_titles.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestEndOfFold = 30;
// A part names a fold that has a third of it, or of which it makes up a fifth.
constexpr std::size_t kLeastShareOfPart = 3;
constexpr std::size_t kLeastShareOfFold = 5;

// The first and the last innermost part. A few strays should not give the whole its name.
std::pair<PartId, PartId> endsOf(const RankedGraph& ranked, std::span<const UnionNodeId> nodes) {
  std::map<PartId, std::size_t> counts;
  for (const UnionNodeId node : nodes) ++counts[ranked.part[node]];
  const PartId largest = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  std::erase_if(counts, [&](const auto& entry) {
    const auto [part, count] = entry;
    const bool isStray =
        count * kLeastShareOfPart < ranked.sizeOfPart[part] && count * kLeastShareOfFold < nodes.size();
    return part != largest && (isStray || standsApart(ranked.outline.part(part).kind));
  });
  return {counts.begin()->first, counts.rbegin()->first};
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
    const bool isPhase = part.title.starts_with("backward") || part.title.starts_with("optimiser");
    if (isPhase) return part.title.substr(0, part.title.find(' ')) + " · " + qualifier;
    if (qualifier.empty() && hasName(part) && part.kind != PartKind::kPhase) qualifier = part.title + " · ";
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

}  // namespace

std::string titleOfFold(const RankedGraph& ranked, std::span<const UnionNodeId> nodes) {
  const Outline& outline = ranked.outline;
  const auto [first, last] = endsOf(ranked, nodes);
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

}  // namespace opdiff
