// What a box of the map says beside its title, and how deep its ground is.
#pragma once

#include <string>

#include "core/view/view.h"

namespace opdiff {

inline constexpr const char* kSameMark = "same";

struct PartMark {
  // "+51.0 MiB" in a tinted diff, "12.0 MiB" in any other tinted picture, or "same". May be empty.
  std::string text;
  // From 0 to 100, for the closed part that has most: of the tint's change, of its amount, or else of the changes.
  int depth = 0;
  // The depth tells of a change, and not of an amount.
  bool isOfChange = false;
};

// `box` is a part, and exists on one of `sides`.
PartMark partMarkOf(const View& view, const ViewBox& box, SideMask sides);

}  // namespace opdiff
