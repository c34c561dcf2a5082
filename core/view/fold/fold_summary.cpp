#include "core/view/fold/fold_summary.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/diff/plumbing.h"
#include "core/view/outline/outline.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostRewrites = 3;
constexpr std::size_t kMostOps = 8;

// Equals keep their order.
void keepCommonest(std::vector<Fold::Tally>& tallies, std::size_t most) {
  std::ranges::stable_sort(tallies, std::greater(), &Fold::Tally::count);
  if (tallies.size() > most) tallies.resize(most);
}

class FoldCounter {
 public:
  FoldCounter(std::pair<BoxId, BoxId> boxes, const std::function<BoxId(NodeRef)>& boxOf, View& view)
      : boxes_(boxes), boxOf_(boxOf), view_(view), viewed_(view.viewed) {}

  void countNodes(Side side, std::span<const NodeId> nodes) {
    absl::flat_hash_map<std::pair<BoxId, Symbol>, std::int64_t> ops;
    for (const NodeId node : nodes) {
      const NodeRef ref{side, node};
      const Node& own = viewed_.node(ref);
      const NodeId later = side == kBefore ? viewed_.pairOf(ref)[kAfter] : kNone;
      const BoxId innermost = boxOf_(ref);
      const bool speaks = later == kNone || boxOf_({kAfter, later}) != innermost;
      for (BoxId id = foldAt(innermost); id != kNone; id = foldAround(id)) {
        Fold& fold = view_.folds[view_.boxes[id].fold];
        view_.boxes[id].holds[side] += own.synthetic ? 0 : 1;
        fold.nodes[side].push_back(node);
        if (speaks) fold.contents.push_back(ref);
        // A part holds the nodes of the graphs that it calls.
        const bool isChange = fold.part != kNone ? countsAsChange(viewed_, ref)
                                                 : viewed_.showsChange(ref) || viewed_.changesInside(ref) > 0;
        fold.changes[side] += isChange ? 1 : 0;
        if (!onlySupplies(own)) ++ops[{id, own.op}];
      }
    }
    for (const auto& [key, count] : ops) foldOf(key.first).ops[side].push_back({key.second.str(), count});
  }

  void countPatches(const Rewrite& rewrite) {
    absl::flat_hash_map<BoxId, std::int64_t> patches;
    for (const std::vector<NodePair>& patch : rewrite.patches) {
      for (BoxId id = foldAt(boxOfPatch(patch)); id != kNone; id = foldAround(id)) ++patches[id];
    }
    for (const auto& [box, count] : patches) foldOf(box).rewrites.push_back({rewrite.title, count});
  }

  void keepTheCommonest() {
    for (BoxId id = boxes_.first; id < boxes_.second; ++id) {
      if (view_.boxes[id].kind != BoxKind::kFold) continue;
      for (std::vector<Fold::Tally>& ops : foldOf(id).ops) {
        std::ranges::sort(ops, {}, &Fold::Tally::title);
        keepCommonest(ops, kMostOps);
      }
      keepCommonest(foldOf(id).rewrites, kMostRewrites);
    }
  }

 private:
  Fold& foldOf(BoxId box) { return view_.folds[view_.boxes[box].fold]; }

  BoxId foldAround(BoxId box) const {
    const BoxId frame = view_.levels[view_.boxes[box].level].parent;
    return frame >= boxes_.first ? frame : kNone;
  }

  BoxId foldAt(BoxId box) const {
    return box == kNone || view_.boxes[box].kind == BoxKind::kFold ? box : foldAround(box);
  }

  // A patch counts for the first box that holds one of its nodes.
  BoxId boxOfPatch(const std::vector<NodePair>& patch) const {
    for (const NodePair& pair : patch) {
      for (const Side side : kSides) {
        if (const BoxId box = pair[side] == kNone ? kNone : boxOf_({side, pair[side]}); box != kNone) return box;
      }
    }
    return kNone;
  }

  std::pair<BoxId, BoxId> boxes_;
  const std::function<BoxId(NodeRef)>& boxOf_;
  View& view_;
  const ViewedModules& viewed_;
};

}  // namespace

void summariseFolds(std::pair<BoxId, BoxId> boxes, const Sided<std::span<const NodeId>>& nodes,
                    const std::function<BoxId(NodeRef)>& boxOf, View& view) {
  FoldCounter counter(boxes, boxOf, view);
  for (const Side side : kSides) counter.countNodes(side, nodes[side]);
  for (const Rewrite& rewrite : view.viewed.diff ? view.viewed.diff->rewrites() : std::span<const Rewrite>())
    counter.countPatches(rewrite);
  counter.keepTheCommonest();
}

}  // namespace opdiff
