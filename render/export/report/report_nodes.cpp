#include "render/export/report/report_nodes.h"

#include <algorithm>

#include "core/view/box_names.h"
#include "core/view/chips.h"
#include "core/view/coloring.h"

namespace opdiff::report {
namespace {

Sided<std::vector<bool>> flagsForNodes(const ViewedModules& viewed, bool value) {
  Sided<std::vector<bool>> flags;
  for (const Side side : kSides) {
    if (viewed.modules[side]) flags[side].assign(viewed.module(side).nodes().size(), value);
  }
  return flags;
}

NodeId drawnNodeOf(const ViewedModules& viewed, const ViewBox& box, Side side) {
  const NodeId node = box.nodes[side];
  return box.kind == BoxKind::kChip && node != kNone ? leafOfChip(viewed.module(side), node) : node;
}

Sided<std::vector<bool>> drawnNodes(const View& view) {
  Sided<std::vector<bool>> isDrawn = flagsForNodes(view.viewed, false);
  for (const ViewBox& box : view.boxes) {
    for (const Side side : kSides) {
      if (box.kind != BoxKind::kFold && includes(box.sides, side))
        isDrawn[side][drawnNodeOf(view.viewed, box, side)] = true;
    }
  }
  return isDrawn;
}

}  // namespace

ReportNodes::ReportNodes(const ViewedModules& viewed) : ReportNodes(viewed, flagsForNodes(viewed, true), false) {}

ReportNodes::ReportNodes(const View& view) : ReportNodes(view.viewed, drawnNodes(view), true) {}

ReportNodes::ReportNodes(const ViewedModules& viewed, const Sided<std::vector<bool>>& isHeld, bool isExcerpt)
    : viewed_(viewed), isExcerpt_(isExcerpt), patches_(indexPatches(viewed)) {
  for (const Side side : kSides) {
    numbers_[side].assign(isHeld[side].size(), kNone);
    heldPatches_[side].resize(isHeld[side].size());
    for (NodeId node = 0; node < isHeld[side].size(); ++node) {
      if (!isHeld[side][node]) continue;
      numbers_[side][node] = static_cast<std::uint32_t>(nodes_.size());
      nodes_.push_back({side, node});
    }
  }
  if (!viewed.diff) return;
  for (const Rewrite& rewrite : viewed.diff->rewrites()) addRewrite(rewrite);
  for (const NodeRef ref : nodes_) {
    if (patchOf(ref).rewrite == kNone) patches_[ref.side][ref.node] = {};
  }
}

void ReportNodes::addRewrite(const Rewrite& rewrite) {
  const auto isHeld = [&](const NodePair& pair) {
    return std::ranges::all_of(kSides, [&](Side side) { return pair[side] == kNone || holds({side, pair[side]}); });
  };
  ReportRewrite held{isExcerpt_ ? rewrite.discreetTitle() : rewrite.title};
  for (const std::vector<NodePair>& patch : rewrite.patches) {
    if (!std::ranges::all_of(patch, isHeld)) continue;
    const PatchRef at{static_cast<std::uint32_t>(rewrites_.size()), static_cast<std::uint32_t>(held.patches.size())};
    held.patches.push_back(&patch);
    for (const NodePair& pair : patch) {
      if (pair[kBefore] != kNone) heldPatches_[kBefore][pair[kBefore]] = at;
      if (pair[kAfter] != kNone) heldPatches_[kAfter][pair[kAfter]] = at;
    }
  }
  if (!held.patches.empty()) rewrites_.push_back(std::move(held));
}

NodeRef ReportNodes::nodeOf(const ViewBox& box, Side side) const {
  return {side, isExcerpt_ ? drawnNodeOf(viewed_, box, side) : box.nodes[side]};
}

View asExcerpt(View view) {
  for (const ViewBox& box : view.boxes) {
    if (box.fold == kNone) continue;
    Fold& fold = view.folds[box.fold];
    fold = {.title = box.isOpen ? "Opened fold" : "Left out", .changes = fold.changes};
  }
  // A frame no longer shows the scope that its boxes would drop.
  view.names = std::make_shared<BoxNames>(view);
  if (view.colors) view.colors = std::make_shared<BoxColors>(colorBoxes(view, view.colors->coloring));
  // The boxes tell their own shapes, so the edges could add only those of what is left out.
  view.edgeShapes = false;
  view.isExcerpt = true;
  return view;
}

}  // namespace opdiff::report
