// The ports along the bottom of one box, each with room for its label.
#pragma once

#include <span>
#include <vector>

#include "core/view/view.h"

namespace opdiff {

class PortRow {
 public:
  // `outputs` are the edges that leave `box`.
  PortRow(const View& view, const ViewBox& box, std::span<const ViewEdgeId> outputs);

  // Of the narrowest box that holds them all; 0 if it has no ports.
  int width() const;
  // From the left of a box that is at least so wide, to an edge's port.
  int offsetOf(const ViewEdge& edge, int boxWidth) const;

 private:
  // Where each port's room starts, and then where the last one's ends.
  std::vector<double> starts_;
};

}  // namespace opdiff
