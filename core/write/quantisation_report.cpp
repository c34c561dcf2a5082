#include "core/write/quantisation_report.h"

#include <absl/strings/str_format.h>

#include <cmath>
#include <map>
#include <ranges>

#include "core/base/text.h"
#include "core/cost/metric.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostLossesTold = 3;
constexpr std::size_t kRoomForNames = 90;
constexpr int kDigitsOfError = 6;

std::string layerNamesText(std::span<const StoryLayer> layers, bool isVerbose) {
  std::string text;
  for (const StoryLayer& layer : layers) {
    const std::string name = layerNameText(layer);
    if (!isVerbose && !text.empty() && text.size() + name.size() > kRoomForNames) return text + ", …";
    text += (text.empty() ? "" : ", ") + name;
  }
  return text;
}

void addLossLines(const QuantisationStory& story, bool isVerbose, std::vector<LabelledLine>& lines) {
  if (!story.losses.empty()) lines.push_back({"", std::string(story.lossTitle()) + ", by relative RMS error:"});
  for (const WeightLoss& loss : story.losses | std::views::take(isVerbose ? story.losses.size() : kMostLossesTold))
    lines.push_back(
        {"", absl::StrFormat("%8s  %s (%s)", loss.errorText(), layerNameText(loss.layer), loss.detailText())});
  std::map<std::string, std::vector<StoryLayer>> byReason;
  for (const UnmeasuredWeight& weight : story.unmeasured) byReason[weight.reason].push_back(weight.layer);
  for (const auto& [reason, layers] : byReason) {
    lines.push_back({"", absl::StrFormat("%s not measured (%s): %s", counted(std::ssize(layers), "weight"), reason,
                                         layerNamesText(layers, isVerbose))});
  }
}

}  // namespace

std::string weightBytesText(const QuantisationStory& story) {
  return transitionText(Metric::kMemory, Figure{story.bytes[kBefore]}, Figure{story.bytes[kAfter]});
}

std::string weightGrowthText(const QuantisationStory& story) {
  const auto [before, after] = story.bytes;
  const double percent =
      std::round(100 * static_cast<double>(after - before) / std::max(1.0, static_cast<double>(before)));
  return percent == 0 ? "as large" : absl::StrFormat("%s%.0f%%", percent < 0 ? "−" : "+", std::abs(percent));
}

std::vector<LabelledLine> quantisationLines(const QuantisationStory& story, bool isVerbose) {
  std::vector<LabelledLine> lines{{"quantisation:", story.layersText() + "; weights " + weightBytesText(story) + " (" +
                                                        weightGrowthText(story) + ")"}};
  for (const LayerGroup& group : story.groups | std::views::drop(1)) {
    lines.push_back({"", withCommas(std::ssize(group.layers)) + " " + group.eventText() + ": " +
                             layerNamesText(group.layers, isVerbose)});
  }
  for (const Side side : kSides) {
    if (story.loneLayers[side] > 0)
      lines.push_back({"", counted(story.loneLayers[side], "more layer") + (side == kBefore ? " removed" : " added")});
  }
  addLossLines(story, isVerbose, lines);
  return lines;
}

void writeQuantisation(const QuantisationStory& story, JsonWriter& json) {
  const auto writeSizes = [&](std::string_view key, Sided<std::int64_t> sizes) {
    json.key(key).object({{"before", sizes[kBefore]}, {"after", sizes[kAfter]}});
  };
  json.beginObject({{"headline", story.layersText()}});
  writeSizes("bytes", story.bytes);
  writeSizes("unpaired_layers", story.loneLayers);
  json.line(2).key("layers").beginArray();
  for (const LayerGroup& group : story.groups) {
    for (const StoryLayer& layer : group.layers) {
      json.line(3).beginObject({{"name", layer.name}, {"changed", !group.hasStayed()}});
      for (const Side side : kSides) {
        const Precision& precision = group.precisions[side];
        json.key(side == kBefore ? "before" : "after");
        json.object({{"weights", precision.weights}, {"activations", precision.activations}});
      }
      json.end();
    }
  }
  json.end().line(2).key("losses").array(story.losses, [&](const WeightLoss& loss) {
    json.line(3).object({{"layer", loss.layer.name},
                         {"weight", loss.name},
                         {"elements", loss.elements},
                         {"relative_error", {loss.relativeError, kDigitsOfError}},
                         {"sqnr_db", {loss.decibels(), kDigitsOfError}},
                         {"largest_error", {loss.largestError, kDigitsOfError}}});
  });
  json.line(2).key("unmeasured").array(story.unmeasured, [&](const UnmeasuredWeight& weight) {
    json.line(3).object({{"layer", weight.layer.name}, {"reason", weight.reason}});
  });
  json.end();
}

}  // namespace opdiff
