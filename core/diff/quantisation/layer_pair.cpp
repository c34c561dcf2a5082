#include "core/diff/quantisation/layer_pair.h"

#include <algorithm>

#include "core/graph/tensor.h"

namespace opdiff {
namespace {

constexpr std::int64_t kNumbersAtOnce = 1 << 16;

// A missing one holds zeros. What cannot be read counts as equal, as the diff says that it is withheld.
bool holdOtherNumbers(const Tensor* one, const Tensor* other) {
  if (one == nullptr) std::swap(one, other);
  if (one == nullptr) return false;
  if (other != nullptr && (one->count != other->count || one->element != other->element)) return true;
  const Sided<TensorCursor> cursors{one->open(), other == nullptr ? nullptr : other->open()};
  Sided<std::string> blocks;
  for (std::int64_t left = one->count; left > 0; left -= kNumbersAtOnce) {
    for (const Side side : kSides) {
      if (cursors[side] && !cursors[side](std::min(left, kNumbersAtOnce), blocks[side]).ok()) return false;
    }
    if (other == nullptr) blocks[kAfter].resize(blocks[kBefore].size());
    if (blocks[kBefore] != blocks[kAfter]) return true;
  }
  return false;
}

bool haveSameScales(const LayerWeight& before, const LayerWeight& after) {
  if (!before.quantisation || !after.quantisation) return true;
  return !holdOtherNumbers(before.quantisation->scales.get(), after.quantisation->scales.get()) &&
         !holdOtherNumbers(before.quantisation->zeroPoints.get(), after.quantisation->zeroPoints.get());
}

}  // namespace

std::optional<LayerPair> layerPairOf(const Diff& diff, NodePair nodes) {
  LayerPair layer{.nodes = nodes};
  for (const Side side : kSides) {
    if (nodes[side] != kNone) layer.weights[side] = weightsOfLayer(diff.module(side), nodes[side]);
    if (layer.weights[side].empty()) return std::nullopt;
    layer.precisions[side] = precisionOf(diff.module(side), nodes[side], layer.weights[side]);
  }
  layer.isRescaled = layer.precisions[kBefore] == layer.precisions[kAfter] &&
                     !std::ranges::equal(layer.weights[kBefore], layer.weights[kAfter], haveSameScales);
  return layer;
}

}  // namespace opdiff
