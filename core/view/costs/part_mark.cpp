#include "core/view/costs/part_mark.h"

#include <algorithm>
#include <cmath>

#include "core/view/costs/tint.h"
#include "core/view/costs/weigher.h"

namespace opdiff {
namespace {

std::optional<std::int64_t> growthOfBox(const View& view, const ViewBox& box) {
  return view.tint ? SidedCost{view.tint->amounts[&box - view.boxes.data()]}.growth() : std::nullopt;
}

std::int64_t changesOfPart(const View& view, const ViewBox& box) {
  return std::ranges::max(view.folds[box.fold].changes);
}

int depthOfChange(const View& view, const ViewBox& box) {
  const auto weightOf = [&](const ViewBox& any) {
    if (any.isOpen || any.fold == kNone) return 0.0;
    return static_cast<double>(view.tint ? std::abs(growthOfBox(view, any).value_or(0)) : changesOfPart(view, any));
  };
  const double own = weightOf(box);
  double largest = own;
  for (const ViewBox& any : view.boxes) largest = std::max(largest, weightOf(any));
  return own == 0 ? 0 : static_cast<int>(std::ceil(100 * own / largest));
}

}  // namespace

PartMark partMarkOf(const View& view, const ViewBox& box, SideMask sides) {
  const std::optional<std::int64_t> growth = growthOfBox(view, box);
  if (!view.viewed.diff || (view.tint && !growth))
    return {amountTextOf(view, box, sides), box.isOpen ? 0 : heatOf(view, box, sides)};
  if (growth && *growth != 0) return {deltaText(view.tint->metric, *growth), depthOfChange(view, box), true};
  return {changesOfPart(view, box) == 0 ? kSameMark : "", depthOfChange(view, box), true};
}

}  // namespace opdiff
