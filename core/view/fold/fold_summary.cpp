#include "core/view/fold/fold_summary.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/diff/plumbing.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostRewrites = 3;
constexpr std::size_t kMostOps = 8;

class Counter {
 public:
  void add(BoxId fold, std::string_view title) { ++counts_[{fold, title}]; }

  // Calls `use(fold, tally)` for each fold's titles, the commonest first.
  template <typename Use>
  void forEach(Use use) const {
    std::vector<std::tuple<BoxId, std::int64_t, std::string_view>> sorted;
    sorted.reserve(counts_.size());
    for (const auto& [key, count] : counts_) sorted.emplace_back(key.first, -count, key.second);
    std::ranges::sort(sorted);
    for (const auto& [fold, count, title] : sorted) use(fold, Fold::Tally{std::string(title), -count});
  }

 private:
  absl::flat_hash_map<std::pair<BoxId, std::string_view>, std::int64_t> counts_;
};

void keepIfRoom(std::vector<Fold::Tally>& tallies, Fold::Tally tally, std::size_t most) {
  if (tallies.size() < most) tallies.push_back(std::move(tally));
}

void countNodes(const UnionGraph& graph, const Sided<std::vector<BoxId>>& folds, Side side, View& view) {
  const std::vector<BoxId>& foldOf = folds[side];
  const ViewedModules& viewed = graph.viewed();
  Counter ops;
  for (UnionNodeId node = 0; node < graph.size(); ++node) {
    if (foldOf[node] == kNone) continue;
    ViewBox& box = view.boxes[foldOf[node]];
    const NodeRef ref{side, graph.node(node).pair[side]};
    box.holds[side] += graph.writtenNodes(node, side);
    if (side == kAfter || folds[kAfter][node] != foldOf[node]) view.folds[box.fold].contents.push_back(ref);
    const bool isChange = viewed.showsChange(ref) || viewed.changesInside(ref) > 0;
    view.folds[box.fold].changes[side] += isChange ? 1 : 0;
    if (!onlySupplies(viewed.node(ref))) ops.add(foldOf[node], viewed.node(ref).op.view());
  }
  ops.forEach([&](BoxId box, Fold::Tally tally) {
    keepIfRoom(view.folds[view.boxes[box].fold].ops[side], std::move(tally), kMostOps);
  });
}

// A patch counts for the first fold that holds one of its nodes.
BoxId foldOfPatch(const UnionGraph& graph, const Sided<std::vector<BoxId>>& foldOf,
                  const std::vector<NodePair>& patch) {
  for (const NodePair& pair : patch) {
    for (const Side side : kSides) {
      if (const UnionNodeId node = graph.idOf({side, pair[side]}); node != kNone) return foldOf[side][node];
    }
  }
  return kNone;
}

}  // namespace

void summariseFolds(const UnionGraph& graph, const Sided<std::vector<BoxId>>& foldOf, View& view) {
  for (const Side side : kSides) countNodes(graph, foldOf, side, view);
  if (!graph.viewed().diff) return;
  Counter rewrites;
  for (const Rewrite& rewrite : graph.viewed().diff->rewrites()) {
    for (const std::vector<NodePair>& patch : rewrite.patches) {
      if (const BoxId fold = foldOfPatch(graph, foldOf, patch); fold != kNone) rewrites.add(fold, rewrite.title);
    }
  }
  rewrites.forEach([&](BoxId box, Fold::Tally tally) {
    keepIfRoom(view.folds[view.boxes[box].fold].rewrites, std::move(tally), kMostRewrites);
  });
}

}  // namespace opdiff
