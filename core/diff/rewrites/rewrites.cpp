#include "core/diff/rewrites/rewrites.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "core/diff/rewrites/patches.h"
#include "core/diff/rewrites/titles.h"
#include "core/diff/sizes.h"
#include "core/diff/tensor_changes.h"
#include "core/diff/totals.h"

namespace opdiff {
namespace {

void addPatch(const Diff& diff, std::vector<NodePair> nodes, Rewrite& rewrite) {
  for (const NodePair& pair : nodes) {
    for (const Side side : kSides) {
      if (pair[side] == kNone) continue;
      rewrite.bytes[side] = addBytes(rewrite.bytes[side], ownedBytes(diff.module(side), pair[side]));
    }
  }
  rewrite.patches.push_back(std::move(nodes));
}

// "strides: 1 → 2" says more as "Conv2D strides: 1 → 2".
void nameSharedOp(const Diff& diff, Rewrite& rewrite) {
  const auto opOf = [&](const std::vector<NodePair>& patch) { return diff.module(kAfter).node(patch[0][kAfter]).op; };
  const Symbol op = opOf(rewrite.patches[0]);
  if (std::ranges::all_of(rewrite.patches, [&](const auto& patch) { return opOf(patch) == op; })) {
    rewrite.title = op.str() + " " + rewrite.title;
  }
}

bool onlyFollows(const Rewrite& rewrite) {
  return rewrite.title.ends_with(kRenumbered) || rewrite.title == kCheckpointingChanged;
}

// A new layer also gives the layers after it other random weights, and is the news.
bool onlyChangesValues(const Diff& diff, const Rewrite& rewrite) {
  const NodeId head = rewrite.patches.front().front()[kBefore];
  return rewrite.kind == RewriteKind::kAltered && head != kNone && !diff.changes(kBefore, head).empty() &&
         findTensorChange(diff, head, diff.changes(kBefore, head).front().key) != nullptr;
}

}  // namespace

std::vector<Rewrite> findRewrites(const Diff& diff) {
  std::vector<Rewrite> rewrites;
  std::vector<bool> wantsOp;
  absl::flat_hash_map<std::string, std::size_t> byTitle;
  for (Patch& patch : findPatches(diff)) {
    Title title = titleOf(diff, patch);
    const auto [entry, isNew] = byTitle.try_emplace(title.text, rewrites.size());
    if (isNew) {
      rewrites.push_back({.title = std::move(title.text), .kind = title.kind});
      wantsOp.push_back(title.wantsOp);
    }
    wantsOp[entry->second] = wantsOp[entry->second] && title.wantsOp;
    addPatch(diff, std::move(patch.nodes), rewrites[entry->second]);
  }

  std::vector<std::pair<std::int64_t, Rewrite*>> sized;
  for (std::size_t i = 0; i < rewrites.size(); ++i) {
    if (wantsOp[i]) nameSharedOp(diff, rewrites[i]);
    sized.emplace_back(nodeCount(rewrites[i]), &rewrites[i]);
  }
  std::ranges::stable_sort(sized, {}, [&diff](const auto& entry) {
    const auto& [nodes, rewrite] = entry;
    return std::tuple(onlyFollows(*rewrite), onlyChangesValues(diff, *rewrite), -std::ssize(rewrite->patches), -nodes,
                      std::string_view(rewrite->title));
  });
  std::vector<Rewrite> sorted;
  sorted.reserve(sized.size());
  for (const auto& [nodes, rewrite] : sized) sorted.push_back(std::move(*rewrite));
  return sorted;
}

std::vector<const Rewrite*> rankedRewrites(const Diff& diff, Ranking ranking) {
  std::vector<const Rewrite*> ranked;
  for (const Rewrite& rewrite : diff.rewrites()) ranked.push_back(&rewrite);
  if (ranking == Ranking::kBytes) {
    // A side that merely lacks shapes has saved nothing.
    absl::flat_hash_map<const Rewrite*, std::optional<std::int64_t>> growths;
    for (const Rewrite* rewrite : ranked) growths[rewrite] = growthOf(sizesOf(diff, *rewrite));
    std::ranges::stable_sort(ranked, std::greater(), [&growths](const Rewrite* rewrite) {
      const std::optional<std::int64_t> growth = growths[rewrite];
      return std::pair(growth ? std::abs(*growth) : -1, rewrite->bytes[kAfter]);
    });
  } else if (ranking == Ranking::kNodes) {
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const Rewrite* rewrite) { return onlyFollows(*rewrite) ? 0 : nodeCount(*rewrite); });
  }
  return ranked;
}

std::int64_t nodeCount(const Rewrite& rewrite) {
  std::int64_t count = 0;
  for (const std::vector<NodePair>& patch : rewrite.patches) count += std::ssize(patch);
  return count;
}

}  // namespace opdiff
