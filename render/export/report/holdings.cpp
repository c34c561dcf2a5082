#include "render/export/report/holdings.h"

#include <algorithm>

namespace opdiff::report {
namespace {

Sided<std::vector<bool>> flagsForNodes(const ViewedModules& viewed, bool value) {
  Sided<std::vector<bool>> flags;
  for (const Side side : kSides) {
    if (viewed.modules[side]) flags[side].assign(viewed.module(side).nodes().size(), value);
  }
  return flags;
}

Sided<std::vector<bool>> drawnNodes(const View& view, const ViewOptions& options) {
  Sided<std::vector<bool>> isDrawn = flagsForNodes(view.viewed, false);
  for (const Box& box : view.boxes) {
    for (const Side side : kSides) {
      if (box.kind == BoxKind::kFold || !includes(box.sides, side)) continue;
      const Module& module = view.viewed.module(side);
      NodeId node = box.nodes[side];
      isDrawn[side][node] = true;
      while (box.kind == BoxKind::kChip && !module.dataInputs(node).empty()) {
        node = module.dataInputs(node).front().producer;
        if (!options.hiddenOps.contains(module.node(node).op.view())) isDrawn[side][node] = true;
      }
    }
  }
  return isDrawn;
}

}  // namespace

Holdings::Holdings(const ViewedModules& viewed) : Holdings(viewed, flagsForNodes(viewed, true), false) {}

Holdings::Holdings(const View& view, const ViewOptions& options)
    : Holdings(view.viewed, drawnNodes(view, options), true) {}

Holdings::Holdings(const ViewedModules& viewed, const Sided<std::vector<bool>>& isHeld, bool isExcerpt)
    : viewed_(viewed), isExcerpt_(isExcerpt) {
  for (const Side side : kSides) {
    numbers_[side].assign(isHeld[side].size(), kNone);
    patches_[side].resize(isHeld[side].size());
    for (NodeId node = 0; node < isHeld[side].size(); ++node) {
      if (!isHeld[side][node]) continue;
      numbers_[side][node] = static_cast<std::uint32_t>(nodes_.size());
      nodes_.push_back({side, node});
    }
  }
  if (!viewed.diff) return;
  for (const Rewrite& rewrite : viewed.diff->rewrites()) addRewrite(rewrite);
}

void Holdings::addRewrite(const Rewrite& rewrite) {
  const auto isHeld = [&](const NodePair& pair) {
    return std::ranges::all_of(kSides, [&](Side side) { return pair[side] == kNone || holds({side, pair[side]}); });
  };
  HeldRewrite held{rewrite.title};
  for (const std::vector<NodePair>& patch : rewrite.patches) {
    if (!std::ranges::all_of(patch, isHeld)) continue;
    const PatchRef at{static_cast<std::uint32_t>(rewrites_.size()), static_cast<std::uint32_t>(held.patches.size())};
    held.patches.push_back(&patch);
    for (const NodePair& pair : patch) {
      if (pair[kBefore] != kNone) patches_[kBefore][pair[kBefore]] = at;
      if (pair[kAfter] != kNone) patches_[kAfter][pair[kAfter]] = at;
    }
  }
  if (!held.patches.empty()) rewrites_.push_back(std::move(held));
}

std::int64_t Holdings::firstAfter() const { return std::ranges::count(nodes_, kBefore, &NodeRef::side); }

NodePair Holdings::pairOf(NodeRef ref) const {
  NodePair pair = viewed_.pairOf(ref);
  if (const Side other = otherSide(ref.side); !holds({other, pair[other]})) pair[other] = kNone;
  return pair;
}

View withBlankFolds(View view) {
  for (Fold& fold : view.folds) fold = {.title = "Left out", .changes = fold.changes};
  return view;
}

}  // namespace opdiff::report
