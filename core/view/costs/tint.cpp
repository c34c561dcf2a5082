#include "core/view/costs/tint.h"

#include <algorithm>
#include <cmath>

#include "core/view/costs/weigher.h"

namespace opdiff {
namespace {

SidedNodes nodesBehind(const View& view, const ViewBox& box) {
  if (box.kind == BoxKind::kFold) return view.folds[box.fold].nodes;
  SidedNodes nodes;
  for (const Side side : kSides) {
    if (!includes(box.sides, side)) continue;
    const Module& module = view.viewed.module(side);
    nodes[side] = {box.nodes[side]};
    while (box.kind == BoxKind::kChip && !module.dataInputs(nodes[side].back()).empty())
      nodes[side].push_back(module.dataInputs(nodes[side].back()).front().producer);
  }
  return nodes;
}

std::int64_t largestAmount(const View& view, const ViewBox& box, SideMask sides) {
  std::int64_t largest = 0;
  if (!view.tint) return largest;
  for (const Side side : kSides) {
    const std::optional<Figure>& figure = view.tint->amounts[&box - view.boxes.data()][side];
    if (includes(sides, side) && figure) largest = std::max(largest, figure->amount);
  }
  return largest;
}

}  // namespace

void tintBoxes(Metric metric, View& view) {
  const Weigher weigher(view.viewed.costs, metric);
  Tint& tint = view.tint.emplace(Tint{metric});
  for (const ViewBox& box : view.boxes) {
    const SidedNodes nodes = nodesBehind(view, box);
    // A part lists the nodes of its callees itself.
    const bool isPart = box.kind == BoxKind::kFold && view.folds[box.fold].part != kNone;
    const SidedCost whole = isPart ? weigher.weighOwn(nodes) : weigher.weigh(nodes);
    tint.amounts.push_back(whole.figures);
    // A frame holds the sum of the boxes inside, which would make them all pale.
    if (box.isOpen && box.kind == BoxKind::kFold) continue;
    tint.largest = std::max(tint.largest, (box.isOpen ? weigher.weighOwn(nodes) : whole).weight().second);
  }
}

std::string amountTextOf(const View& view, const ViewBox& box, SideMask sides) {
  if (largestAmount(view, box, sides) == 0) return {};
  const SidedCost cost{view.tint->amounts[&box - view.boxes.data()]};
  const bool tellsBoth = sides == kBothSides && cost.figures[kBefore] != cost.figures[kAfter];
  return tellsBoth ? transitionText(view.tint->metric, cost)
                   : costText(view.tint->metric, cost.figures[latestSide(sides)]);
}

int heatOf(const View& view, const ViewBox& box, SideMask sides) {
  const auto amount = static_cast<double>(largestAmount(view, box, sides));
  if (amount == 0) return 0;
  const double share = amount / std::max(amount, static_cast<double>(view.tint->largest));
  return static_cast<int>(std::ceil(100 * std::sqrt(share)));
}

std::string tintText(const View& view) {
  const Metric metric = view.tint->metric;
  const std::string title = std::string(titleOf(metric)) + (metric == Metric::kMemory ? " at the peak" : "");
  const SidedCost total = totalOf(view.viewed.costs, metric);
  if (!total.figures[kBefore] && !total.figures[kAfter]) return title + ": unknown here";
  std::string text =
      title + (view.tint->largest == 0 ? ": none here" : ", deepest at " + amountText(metric, view.tint->largest));
  for (const Side side : kSides) {
    if (view.viewed.isPair() && !total.figures[side]) text += side == kBefore ? ", unknown before" : ", unknown after";
  }
  return text;
}

}  // namespace opdiff
