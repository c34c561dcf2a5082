// What a quantiser did, as one story: which layers went to another precision and which stayed, how the weights' size
// changed, and which weights lost the most.
//
//   if (const QuantisationStory* story = quantisationOf(diff)) print(story->layersText());
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/diff/diff.h"
#include "core/graph/layers.h"

namespace opdiff {

struct StoryLayer {
  NodePair nodes{};
  // On the side of the original, since a quantiser renames them.
  std::string name;
};

// The layers that went from one precision to another, or stayed in one.
struct LayerGroup {
  Sided<Precision> precisions;
  // They stayed in their precision, but their weights have other scales.
  bool isRescaled = false;
  // In the order of the file before.
  std::vector<StoryLayer> layers;

  bool hasStayed() const { return precisions[kBefore] == precisions[kAfter] && !isRescaled; }
  // "went from float32 to int8", "stayed in float32", "stayed in int8, with other scales"
  std::string eventText() const;
};

// How far the real numbers that a weight stands for lie from the original's.
struct WeightLoss {
  StoryLayer layer;
  NodePair nodes{};
  std::string name;
  std::int64_t elements = 0;
  // The root mean square of the errors, over that of the original. Infinite if that is 0 or an error is not finite.
  double relativeError = 0;
  double largestError = 0;

  // The ratio of signal to quantisation noise.
  double decibels() const;
  // "1.25%"
  std::string errorText() const;
  // "38.1 dB, off by up to 0.0042"
  std::string detailText() const;
};

struct UnmeasuredWeight {
  StoryLayer layer;
  // Printable: "BatchNormalization was folded into it".
  std::string reason;
};

struct QuantisationStory {
  // Those that changed come first, the largest of them first.
  std::vector<LayerGroup> groups;
  // Those that the other side lacks.
  Sided<std::int64_t> loneLayers{};
  // See constantBytesOf.
  Sided<std::int64_t> bytes{};
  // The more precise side, or else the one before.
  Side original = kBefore;
  // Of the layers that changed, the worst first. Empty if constants are ignored.
  std::vector<WeightLoss> losses;
  std::vector<UnmeasuredWeight> unmeasured;

  // Those that both sides have.
  std::int64_t layerCount() const;
  // "11 of 13 layers went from float32 to int8"
  std::string layersText() const;
  // "lost the most", and otherwise where the side before is not the more precise.
  std::string_view lossTitle() const;
};

// Null unless a layer changed its precision or the scales of its weights. The first call reads those weights, in
// blocks. Any thread may ask, and the story lives as long as the diff.
const QuantisationStory* quantisationOf(const Diff& diff);

// Printable, and by its end if it is long.
std::string layerNameText(const StoryLayer& layer);

}  // namespace opdiff
