#include "core/view/outline/draft.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

namespace opdiff {

void Census::add(const Census& other) {
  changes += other.changes;
  for (const Side side : kSides) {
    OfSide& sum = ofSide[side];
    const OfSide& more = other.ofSide[side];
    sum.nodes += more.nodes;
    sum.written += more.written;
    sum.computing += more.computing;
    sum.backEdgeMarks += more.backEdgeMarks;
    sum.lastDepth = std::max(sum.lastDepth, more.lastDepth);
    if (sum.weightyDepth == 0 || (more.weightyDepth > 0 && more.weightyDepth < sum.weightyDepth))
      sum.weightyDepth = more.weightyDepth;
    std::ranges::transform(sum.ops, more.ops, sum.ops.begin(), std::plus());
  }
}

SideMask Census::sides() const {
  SideMask sides = 0;
  for (const Side side : kSides) {
    if (ofSide[side].isLacking) continue;
    // Partners need not both compute: one may have moved into a fusion.
    const bool sharesMost = 2 * ofSide[side].nodes >= ofSide[otherSide(side)].nodes || size() == 0;
    if (ofSide[side].computing > 0 || (ofSide[side].nodes > 0 && sharesMost)) sides |= maskOf(side);
  }
  return sides;
}

bool isStray(const Census& census) {
  constexpr std::int64_t kLargestStray = 2;
  return census.size() <= kLargestStray && !holdsAny(census.latest().ops, kWeightyOps);
}

bool mayTakeIn(const Draft& part, const Census& strays) {
  return !standsApart(part.kind) && (part.kind != PartKind::kLoop || strays.size() == 0);
}

DraftId DraftTree::childOf(DraftId parent, PartKind kind, std::string_view name, std::uint64_t ordinal) {
  const Hash key = mixHash(mixHash(hashBytes(name), static_cast<Hash>(kind)), ordinal);
  const auto [found, isNew] = byName_.try_emplace({parent, key});
  if (isNew) found->second = add(parent, kind, std::string(name));
  return found->second;
}

DraftId DraftTree::add(DraftId parent, PartKind kind, std::string name) {
  const auto id = static_cast<DraftId>(drafts_.size());
  Draft& outer = *drafts_[parent];
  drafts_.push_back(std::make_unique<Draft>(
      Draft{.kind = kind, .name = std::move(name), .parent = parent, .depth = outer.depth + 1, .phase = outer.phase}));
  outer.children.push_back(id);
  return id;
}

DraftId DraftTree::childTowards(DraftId outer, DraftId inner) const {
  while (drafts_[inner]->depth > drafts_[outer]->depth + 1) inner = drafts_[inner]->parent;
  return drafts_[inner]->parent == outer ? inner : kNone;
}

void DraftTree::flatten(DraftId id) {
  for (std::vector waiting = std::exchange(drafts_[id]->children, {}); !waiting.empty();) {
    Draft& inner = *drafts_[waiting.back()];
    waiting.pop_back();
    inner.heir = id;
    std::ranges::copy(inner.children, std::back_inserter(waiting));
  }
  drafts_[id]->own = drafts_[id]->whole;
}

std::string familyOf(std::string_view name) {
  const auto isDigit = [](char c) { return absl::ascii_isdigit(static_cast<unsigned char>(c)); };
  // The "2d" of "conv2d" is no counter, but the "3a" of "block3a" is.
  const bool countsDimensions = name.ends_with("1d") || name.ends_with("2d") || name.ends_with("3d");
  const bool hasLetterCounter = name.size() > 2 && isDigit(name[name.size() - 2]) && !isDigit(name.back());
  std::string_view family = name;
  if (hasLetterCounter && (!countsDimensions || name.starts_with("block"))) family.remove_suffix(1);
  family = family.substr(0, family.find_last_not_of("0123456789_-.") + 1);
  return std::string(family.empty() ? name : family);
}

}  // namespace opdiff
