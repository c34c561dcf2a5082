// The colours of a single graph, which has no changes to mark: by kind of op, or by device.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/graph/cost_rules.h"
#include "core/view/view.h"

namespace opdiff {

// How many hues a theme has for this.
inline constexpr std::size_t kHueCount = 6;
// By hue: how many of the nodes behind a box have it.
using HueCounts = std::array<std::uint32_t, kHueCount>;

struct BoxColors {
  Coloring coloring = Coloring::kKind;
  // By hue: what it means, which is the same in every picture of a module. Printable; empty if no box has it.
  std::array<std::string, kHueCount> meanings;
  // By box.
  std::vector<HueCounts> counts;
};

// A fusion has the kind of its heaviest op.
OpKind shownKindOf(const Module& module, NodeId id);

// `coloring` is not kPlain, and the view is of a single graph.
BoxColors colorBoxes(const View& view, Coloring coloring);

}  // namespace opdiff
