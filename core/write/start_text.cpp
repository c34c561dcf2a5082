#include "core/write/start_text.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/diff/groups.h"
#include "core/diff/written_ops.h"

namespace opdiff {
namespace {

// A start is told if this many nodes follow from it, and one in this many of all that differ.
constexpr std::int64_t kFewestFollowers = 2;
constexpr std::int64_t kLeastShare = 8;
constexpr std::size_t kLongestStartTitle = 132;

}  // namespace

std::vector<Start> tellingStartsOf(const Diff& diff, const EditLines& lines) {
  const WrittenOps written(diff);
  const Summary& summary = diff.summary();
  std::vector<Start> starts = startsOf(diff, lines);
  std::erase_if(starts, [&](const Start& start) {
    if (start.rewrite->isQuantisation || start.followers < kFewestFollowers ||
        kLeastShare * start.followers < summary.changed + summary.removed + summary.added)
      return true;
    // A pass that reshapes a whole module, as partitioning does, also drops ops.
    const NodePair first = start.nodes.front();
    const auto isWritten = [&](Side side) {
      return first[side] != kNone && written.isLone(side, first[side]) &&
             (side == kAfter || isCast(diff.module(side), first[side]));
    };
    return start.provenance.isBorrowed() || (standsInGroups(diff) && std::ranges::none_of(kSides, isWritten));
  });
  return starts;
}

std::string startTitle(const Diff& diff, const Start& start) {
  // The rewrite around an op in a fusion tells what the compiler did with it.
  const NodePair first = start.nodes.front();
  const Side side = latestSide(first);
  const Module& module = diff.module(side);
  const Node& node = module.node(first[side]);
  const bool isFusedAndNew =
      module.graph(node.graph).kind == GraphKind::kFusion &&
      (first[otherSide(side)] == kNone || (isOpNew(diff, side, first[side]) && isCast(module, first[side])));
  return isFusedAndNew ? printable(node.op.view()) + (side == kAfter ? " added" : " removed")
                       : printable(shortened(start.rewrite->title, kLongestStartTitle));
}

std::string followersText(const Start& start) {
  std::string count = counted(start.followers, "node follows", "nodes follow");
  if (start.sequel == start.rewrite) return count;
  return count + " (" + printable(shortened(start.sequel->title, kLongestStartTitle)) + ")";
}

}  // namespace opdiff
