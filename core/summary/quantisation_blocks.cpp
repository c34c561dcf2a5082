#include "core/summary/quantisation_blocks.h"

#include <ranges>

#include "core/base/text.h"
#include "core/summary/subject.h"
#include "core/write/quantisation_report.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostRowsOfGroup = 3;

SummaryLink linkToLayer(const StoryLayer& layer) { return linkToNode({kAfter, layer.nodes[kAfter]}); }

void addRowsOfGroup(const LayerGroup& group, std::vector<SummaryRow>& rows) {
  if (group.hasStayed() && group.layers.size() <= kMostRowsOfGroup) {
    for (const StoryLayer& layer : group.layers)
      rows.push_back({.amount = group.precisions[kAfter].weights,
                      .title = layerNameText(layer),
                      .detail = "stayed as it was",
                      .link = linkToLayer(layer)});
    return;
  }
  std::string names;
  for (const StoryLayer& layer : group.layers | std::views::take(kMostRowsOfGroup))
    names += (names.empty() ? "" : ", ") + layerNameText(layer);
  rows.push_back({.amount = withCommas(std::ssize(group.layers)),
                  .title = (group.layers.size() == 1 ? "layer " : "layers ") + group.eventText(),
                  .detail = names + (group.layers.size() > kMostRowsOfGroup ? ", …" : ""),
                  .link = linkToLayer(group.layers.front())});
}

}  // namespace

std::vector<SummaryTile> quantisationTiles(const QuantisationStory& story) {
  const LayerGroup& chief = story.groups.front();
  const auto [before, after] = story.bytes;
  const Precision& precision = chief.precisions[kAfter];
  std::vector<SummaryTile> tiles{
      {.title = chief.isRescaled ? "Layers with other scales" : "Layers now in " + precision.weights,
       .value = withCommas(std::ssize(chief.layers)) + " of " + withCommas(story.layerCount()),
       .quality = precision.activations.starts_with("int") || precision.weights == precision.activations
                      ? "weights and activations"
                      : "weights only",
       .link = linkToLayer(chief.layers.front())},
      {.title = "Weights",
       .value = weightBytesText(story),
       .change = weightGrowthText(story),
       .tone = after < before   ? Tone::kGain
               : after > before ? Tone::kLoss
                                : Tone::kNeutral,
       .link = {.kind = SummaryLink::Kind::kChanges}}};
  if (story.losses.empty()) return tiles;
  const WeightLoss& worst = story.losses.front();
  tiles.push_back({.title = "Largest error of a weight",
                   .value = worst.errorText(),
                   .quality = "RMS; median " + story.losses[story.losses.size() / 2].errorText(),
                   .link = linkToNode({kAfter, worst.nodes[kAfter]})});
  return tiles;
}

SummarySection quantisationSection(const QuantisationStory& story) {
  SummarySection section{.title = "Quantisation"};
  for (const LayerGroup& group : story.groups | std::views::drop(1)) addRowsOfGroup(group, section.rows);
  if (!story.losses.empty()) {
    section.title += section.rows.empty() ? ": the weights that " : ": the other layers, and the weights that ";
    section.title += story.lossTitle();
  }
  if (!story.unmeasured.empty()) {
    const UnmeasuredWeight& first = story.unmeasured.front();
    section.rows.push_back({.amount = withCommas(std::ssize(story.unmeasured)),
                            .title = story.unmeasured.size() == 1 ? "weight not measured" : "weights not measured",
                            .detail = layerNameText(first.layer) + ": " + first.reason,
                            .tone = Tone::kDoubt,
                            .link = linkToLayer(first.layer)});
  }
  for (const WeightLoss& loss : story.losses) {
    section.rows.push_back({.amount = loss.errorText(),
                            .title = layerNameText(loss.layer),
                            .detail = loss.detailText(),
                            .link = linkToNode({kAfter, loss.nodes[kAfter]})});
  }
  return section;
}

}  // namespace opdiff
