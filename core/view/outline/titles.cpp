#include "core/view/outline/titles.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestPartName = 64;
constexpr std::size_t kLongestEndOfRange = 24;

// "6" or "6 → 8". Empty if unknown.
std::string countText(const Draft& part) {
  const auto isKnown = [&](Side side) { return includes(part.whole.sides(), side) && part.counts[side] >= 0; };
  if (isKnown(kBefore) && isKnown(kAfter) && part.counts[kBefore] != part.counts[kAfter])
    return withCommas(part.counts[kBefore]) + " → " + withCommas(part.counts[kAfter]);
  return isKnown(kAfter) ? withCommas(part.counts[kAfter]) : isKnown(kBefore) ? withCommas(part.counts[kBefore]) : "";
}

std::string plainTitleOf(const Draft& part) {
  std::string name = printable(shortened(part.name, kLongestPartName));
  const std::string count = countText(part);
  if (part.kind == PartKind::kLoop) return count.empty() ? name : name + " × " + count;
  if (part.kind != PartKind::kRepeat) return name.empty() ? nameByOps(part.whole.latest().ops, 2) : name;
  if (name.empty()) name = nameByOps(part.whole.latest().ops, 1) + " block";
  return (part.prefix.empty() ? "" : printable(shortened(part.prefix, kLongestPartName)) + " · ") + count + " × " +
         name;
}

}  // namespace

std::string titleOfDraft(const DraftTree& tree, DraftId id) {
  if (!tree[id].isRange || tree[id].children.empty()) return plainTitleOf(tree[id]);
  DraftId first = id;
  DraftId last = id;
  while (tree[first].isRange && !tree[first].children.empty()) first = tree[first].children.front();
  while (tree[last].isRange && !tree[last].children.empty()) last = tree[last].children.back();
  const bool isPair = tree[id].children == std::vector{first, last};
  return shortened(plainTitleOf(tree[first]), kLongestEndOfRange) + (isPair ? ", " : " … ") +
         shortened(plainTitleOf(tree[last]), kLongestEndOfRange);
}

std::string contentsOfDraft(const Draft& part) {
  OpTally ops = part.whole.latest().ops;
  const std::int64_t blocks = part.kind == PartKind::kRepeat ? part.counts[latestSide(part.whole.sides())] : 0;
  std::string whole = describeOps(ops);
  if (blocks < 2 || whole.empty()) return whole;
  OpTally rounded{};
  for (std::size_t kind = 0; kind < ops.size(); ++kind) {
    ops[kind] /= static_cast<std::int32_t>(blocks);
    rounded[kind] = ops[kind] * static_cast<std::int32_t>(blocks);
  }
  return describeOps(rounded) == whole ? "each " + describeOps(ops) : whole;
}

void tellApart(std::span<std::string* const> titles) {
  absl::flat_hash_map<std::string, std::vector<std::size_t>> byTitle;
  for (std::size_t i = 0; i < titles.size(); ++i) byTitle[*titles[i]].push_back(i);
  absl::flat_hash_set<std::string> taken;
  for (const auto& [title, holders] : byTitle) taken.insert(title);
  for (std::size_t i = 0; i < titles.size(); ++i) {
    std::string& title = *titles[i];
    const std::vector<std::size_t>& holders = byTitle.at(title);
    if (holders.size() == 1) continue;
    const std::string stem = title;
    for (auto ordinal = std::ranges::lower_bound(holders, i) - holders.begin() + 1; !taken.insert(title).second;
         ++ordinal)
      title = stem + " (" + std::to_string(ordinal) + ")";
  }
}

}  // namespace opdiff
