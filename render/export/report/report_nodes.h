// Which nodes and rewrites a report tells of, and the numbers that it gives them. All of its data passes through here,
// so an excerpt cannot name what it does not draw.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/view/navigate/navigation.h"
#include "core/view/view.h"
#include "render/export/report/data.h"

namespace opdiff::report {

struct ReportRewrite {
  std::string title;
  std::vector<const std::vector<NodePair>*> patches;
};

class ReportNodes {
 public:
  // Every node. `viewed` must outlive it.
  explicit ReportNodes(const ViewedModules& viewed);
  // An excerpt: the nodes that `view` draws. Of a chip's chain, that is the one whose name or value it shows.
  explicit ReportNodes(const View& view);

  const ViewedModules& viewed() const { return viewed_; }
  bool isExcerpt() const { return isExcerpt_; }

  // By number: the before side's, then the after side's.
  std::span<const NodeRef> all() const { return nodes_; }
  bool holds(NodeRef ref) const { return ref.node != kNone && numbers_[ref.side][ref.node] != kNone; }
  // -1 if it is not held.
  Json numberOf(NodeRef ref) const { return number(holds(ref) ? numbers_[ref.side][ref.node] : std::int64_t{-1}); }
  // Nothing if it is not held.
  Json numberIfHeld(NodeRef ref) const { return holds(ref) ? numberOf(ref) : Json(); }
  // The node that a click on the box selects. kNone if there is none on that side.
  NodeRef nodeOf(const ViewBox& box, Side side) const;

  // With the patches whose nodes are all held.
  std::span<const ReportRewrite> rewrites() const { return rewrites_; }
  // Among those.
  PatchRef patchOf(NodeRef ref) const { return heldPatches_[ref.side][ref.node]; }
  // The same patches as the diff numbers them.
  const Sided<std::vector<PatchRef>>& patches() const { return patches_; }

 private:
  ReportNodes(const ViewedModules& viewed, const Sided<std::vector<bool>>& isHeld, bool isExcerpt);
  void addRewrite(const Rewrite& rewrite);

  const ViewedModules& viewed_;
  bool isExcerpt_;
  std::vector<NodeRef> nodes_;
  Sided<std::vector<std::uint32_t>> numbers_;
  std::vector<ReportRewrite> rewrites_;
  Sided<std::vector<PatchRef>> heldPatches_;
  Sided<std::vector<PatchRef>> patches_;
};

// The view with folds that only count their nodes, since a fold's words and colours tell of those nodes, and with
// boxes that name no graph outside it.
View asExcerpt(View view);

}  // namespace opdiff::report
