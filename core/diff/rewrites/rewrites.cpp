#include "core/diff/rewrites/rewrites.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/substitute.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "core/diff/causes.h"
#include "core/diff/rewrites/patches.h"
#include "core/diff/rewrites/titles.h"

namespace opdiff {
namespace {

struct KeyHash {
  std::size_t operator()(const RewriteKey& key) const { return absl::HashOf(key.action, key.terms, key.also); }
};

// "strides: 1 → 2" says more as "Conv2D strides: 1 → 2".
std::string sharedOpText(const Diff& diff, const Rewrite& rewrite) {
  const auto opOf = [&](const std::vector<NodePair>& patch) {
    return diff.module(latestSide(patch[0])).node(patch[0][latestSide(patch[0])]).op;
  };
  const Symbol op = opOf(rewrite.patches[0]);
  return std::ranges::all_of(rewrite.patches, [&](const auto& patch) { return opOf(patch) == op; }) ? op.str() + " "
                                                                                                    : "";
}

// One constant took the place of another with the same value, as an initializer may that of an op.
bool onlyRespells(const Diff& diff, const std::vector<NodePair>& patch) {
  Sided<Symbol> values;
  for (const NodePair& nodes : patch) {
    for (const Side side : kSides) {
      if (nodes[side] == kNone) continue;
      const Module& module = diff.module(side);
      const bool isConstant = module.node(nodes[side]).opClass == OpClass::kConstant;
      if (!isConstant && nodes[otherSide(side)] == kNone) return false;
      const Attribute* value = isConstant ? module.findAttribute(nodes[side], "value") : nullptr;
      if (value != nullptr) values[side] = value->value;
    }
  }
  return !values[kBefore].empty() && values[kBefore] == values[kAfter];
}

// Once it has all its patches.
void complete(const Diff& diff, const RewriteKey& key, Rewrite& rewrite) {
  if (key.action->wantsOp) rewrite.title = sharedOpText(diff, rewrite);
  absl::SubstituteAndAppend(&rewrite.title, key.action->wording, key.terms[0], key.terms[1], key.terms[2]);
  rewrite.namesNeighbours = key.action->namesNeighbours;
  if (!key.also.empty()) rewrite.title += ", and " + key.also;
  const NodeId head = rewrite.patches.front().front()[kBefore];
  if (head != kNone && !rewrite.isQuantisation && !diff.changes(kBefore, head).empty())
    rewrite.tensor = diff.changes(kBefore, head)[0].tensor;
  const bool isOfValues = rewrite.kind == RewriteKind::kAltered && rewrite.tensor != nullptr;
  rewrite.rank = std::max(key.action->rank, isOfValues ? RewriteRank::kValues : RewriteRank::kEdit);
  if (rewrite.kind == RewriteKind::kReplaced && key.terms[0] != key.terms[1] && key.also.empty() &&
      std::ranges::all_of(rewrite.patches, [&](const auto& patch) { return onlyRespells(diff, patch); }))
    rewrite.rank = std::max(rewrite.rank, RewriteRank::kRenumbering);
}

// Puts first the patches that the most nodes follow from. Returns how many patches it accounts for: its own that follow
// from no other, and all that follow from those.
std::int64_t leadWithCauses(const Causes& causes, Rewrite& rewrite) {
  if (causes.empty() || rewrite.isQuantisation) return std::ssize(rewrite.patches);
  std::vector<std::pair<std::int64_t, std::vector<NodePair>>> weighed;
  for (std::vector<NodePair>& patch : rewrite.patches) {
    const std::int64_t weight = causes.followersOf(patch) + (causes.follows(patch.front()) ? 0 : 1);
    weighed.emplace_back(weight, std::move(patch));
  }
  std::ranges::stable_sort(weighed, std::greater(), [](const auto& entry) { return entry.first; });
  std::int64_t total = 0;
  for (std::size_t i = 0; i < weighed.size(); ++i) {
    total += weighed[i].first;
    rewrite.patches[i] = std::move(weighed[i].second);
  }
  return total;
}

}  // namespace

std::vector<Rewrite> findRewrites(const Diff& diff) {
  std::vector<Rewrite> rewrites;
  absl::flat_hash_map<RewriteKey, std::size_t, KeyHash> indices;
  for (Patch& patch : findPatches(diff)) {
    Description description = describePatch(diff, patch);
    const auto [entry, isNew] = indices.try_emplace(std::move(description.key), rewrites.size());
    if (isNew) rewrites.push_back({.kind = description.kind, .isQuantisation = patch.kind == PatchKind::kQuantisation});
    rewrites[entry->second].patches.push_back(std::move(patch.nodes));
  }
  for (const auto& [key, index] : indices) complete(diff, key, rewrites[index]);

  const Causes causes(diff);
  std::vector<std::tuple<std::int64_t, std::int64_t, Rewrite*>> sized;
  sized.reserve(rewrites.size());
  for (Rewrite& rewrite : rewrites) sized.emplace_back(leadWithCauses(causes, rewrite), nodeCount(rewrite), &rewrite);
  // Those that are alike in all else are listed alphabetically.
  std::ranges::stable_sort(sized, {}, [](const auto& entry) {
    const auto& [weight, nodes, rewrite] = entry;
    return std::tuple(std::min(rewrite->rank, RewriteRank::kRenumbering), -weight, -std::ssize(rewrite->patches),
                      -nodes, std::string_view(rewrite->title));
  });
  std::vector<Rewrite> sorted;
  sorted.reserve(sized.size());
  for (const auto& [weight, nodes, rewrite] : sized) sorted.push_back(std::move(*rewrite));
  return sorted;
}

std::vector<const Rewrite*> rankedRewrites(const Diff& diff, Ranking ranking) {
  std::vector<const Rewrite*> ranked;
  for (const Rewrite& rewrite : diff.rewrites()) ranked.push_back(&rewrite);
  if (ranking == Ranking::kNodes) {
    std::ranges::stable_sort(ranked, std::greater(), [](const Rewrite* rewrite) {
      return rewrite->rank >= RewriteRank::kRenumbering ? 0 : nodeCount(*rewrite);
    });
  }
  return ranked;
}

std::int64_t nodeCount(const Rewrite& rewrite) {
  std::int64_t count = 0;
  for (const std::vector<NodePair>& patch : rewrite.patches) count += std::ssize(patch);
  return count;
}

}  // namespace opdiff
