// A layer as both sides have it.
#pragma once

#include "core/diff/diff.h"
#include "core/graph/layers.h"

namespace opdiff {

struct LayerPair {
  NodePair nodes{};
  Sided<std::vector<LayerWeight>> weights{};
  Sided<Precision> precisions{};
  // In one precision, its weights have other scales or zero points.
  bool isRescaled = false;

  bool hasChanged() const { return isRescaled || precisions[kBefore] != precisions[kAfter]; }
};

// Nothing unless both are layers. Reads no weight.
std::optional<LayerPair> layerPairOf(const Diff& diff, NodePair nodes);

}  // namespace opdiff
