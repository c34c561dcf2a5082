// Arranges the unconnected parts of a picture: the largest on the left, the others beside it.
#pragma once

#include <span>
#include <vector>

#include "render/layout/point.h"

namespace opdiff {

struct ComponentSize {
  double width = 0;
  double height = 0;
  // How far down it would stand level with the part of the main component that it belongs to.
  double wantedTop = 0;
};

// The top left corner of each. `main` stands at the origin.
std::vector<Point> pack(std::span<const ComponentSize> sizes, std::size_t main);

}  // namespace opdiff
