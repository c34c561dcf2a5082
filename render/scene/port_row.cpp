#include "render/scene/port_row.h"

#include <cmath>
#include <numeric>

#include "core/view/label.h"
#include "render/scene/draw_box.h"

namespace opdiff {
namespace {

constexpr double kGap = 4;
// Leaves the corners to the edges that arrive from below.
constexpr int kInset = 12;

}  // namespace

PortRow::PortRow(const View& view, const Box& box, std::span<const LinkId> outputs) {
  if (box.ports == 0) return;
  starts_.resize(box.ports + 1);
  for (const LinkId id : outputs) {
    const Link& link = view.links[id];
    if (starts_[link.port] > 0) continue;
    starts_[link.port] = std::ceil(badgeWidth(portLabelOf(view, link, latestSide(sidesOf(link.edges)), true))) + kGap;
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

int PortRow::width() const { return starts_.empty() ? 0 : static_cast<int>(starts_.back()) + 2 * kInset; }

int PortRow::offsetOf(const Link& link, int boxWidth) const {
  const double share = std::midpoint(starts_[link.port - 1], starts_[link.port]) / starts_.back();
  return kInset + static_cast<int>(std::lround(share * (boxWidth - 2 * kInset)));
}

}  // namespace opdiff
