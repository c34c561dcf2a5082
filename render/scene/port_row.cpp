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

PortRow::PortRow(const View& view, const ViewBox& box, std::span<const ViewEdgeId> outputs) {
  if (box.ports == 0) return;
  starts_.resize(box.ports + 1);
  for (const ViewEdgeId id : outputs) {
    const ViewEdge& edge = view.edges[id];
    if (starts_[edge.port] > 0) continue;
    starts_[edge.port] = std::ceil(badgeWidth(portLabelOf(view, edge, latestSide(sidesOf(edge.pair)), true))) + kGap;
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

int PortRow::width() const { return starts_.empty() ? 0 : static_cast<int>(starts_.back()) + 2 * kInset; }

int PortRow::offsetOf(const ViewEdge& edge, int boxWidth) const {
  const double share = std::midpoint(starts_[edge.port - 1], starts_[edge.port]) / starts_.back();
  return kInset + static_cast<int>(std::lround(share * (boxWidth - 2 * kInset)));
}

}  // namespace opdiff
