#include "core/summary/tiles.h"

#include <algorithm>
#include <cmath>

#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/cost/stage.h"
#include "core/graph/cost_rules.h"
#include "core/summary/quantisation_blocks.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostTiles = 5;
// A smaller change is neither good news nor bad.
constexpr double kLeastTonedGrowth = 0.005;
// A smaller one is told by its amount, since its share would round to nothing.
constexpr double kLeastToldGrowth = 0.001;

std::string tileTitleOf(Metric metric) {
  if (metric == Metric::kMemory) return "Memory per device";
  if (metric == Metric::kCollectives) return "Collectives per step";
  if (metric == Metric::kBytesAccessed) return "Bytes accessed";
  return metric == Metric::kTime ? "Time per step" : "FLOPs per step";
}

std::string qualityText(const Costs& costs, Quality quality) {
  if (quality == Quality::kMeasured && costs.timing() != nullptr)
    return "measured, " + counted(costs.timing()->runs, "run");
  constexpr auto kWords = std::to_array<std::string_view>({"exact", "estimate", "lower bound", "measured"});
  return std::string(kWords[static_cast<std::size_t>(quality)]);
}

void tellChange(const MetricChange& change, SummaryTile& tile) {
  if (!change.isComparable) {
    tile.change = "not comparable";
    tile.quality.clear();
  } else if (change.isNoise) {
    tile.change = "within noise";
  } else if (change.delta() != change.noise) {
    tile.change = change.growthText().empty() || std::abs(change.growth()) < kLeastToldGrowth
                      ? deltaText(change.metric, change.delta() - change.noise)
                      : change.growthText();
    // The two figures hold the noise, so they give another ratio.
    if (change.isMuchNoise()) tile.change += " without noise";
    if (std::abs(change.growth()) >= kLeastTonedGrowth) tile.tone = change.growth() > 0 ? Tone::kLoss : Tone::kGain;
  } else {
    tile.change = "same";
  }
}

std::optional<SummaryTile> tileOfMetric(const SummarySubject& subject, Metric metric) {
  const Sided<std::optional<Figure>> figures{subject.figureOf(kBefore, metric), subject.figureOf(kAfter, metric)};
  const Side side = figures[kAfter] ? kAfter : kBefore;
  if (std::ranges::none_of(figures, [](const auto& figure) { return figure && figure->amount > 0; }))
    return std::nullopt;
  const Figure latest = figures[side].value_or(Figure());
  SummaryTile tile{.title = tileTitleOf(metric),
                   .value = amountText(metric, latest.amount),
                   .quality = qualityText(*subject.costs[side], latest.quality),
                   .link = {.kind = SummaryLink::Kind::kMetric, .metric = metric}};
  if (subject.costs[side]->inputSizes().isBatchOpen) {
    if (metric == Metric::kFlops) tile.title = "FLOPs per sample";
    tile.quality += ", batch of 1";
  }
  if (!figures[kBefore] || !figures[kAfter]) {
    const std::optional<Side> shown = subject.costs[kAfter] ? side : subject.sideShowing(*subject.costs[side]);
    if (subject.viewed.isPair())
      tile.quality += !shown || subject.isCompilation() ? ", once compiled" : *shown == kAfter ? ", after" : ", before";
    return tile;
  }
  const std::int64_t before = figures[kBefore].value_or(Figure()).amount;
  if (amountText(metric, before) != tile.value) {
    // Without a unit, "147 → 170 k" would read as a thousandfold growth.
    tile.value = metric == Metric::kFlops ? amountText(metric, before) + " → " + tile.value
                                          : transitionText(metric, Figure{before}, Figure{latest.amount});
  }
  if (const MetricChange* change = subject.comparison != nullptr ? subject.comparison->find(metric) : nullptr)
    tellChange(*change, tile);
  return tile;
}

using CountWriter = std::string (*)(std::int64_t);

// `count` gives a side's. Nothing if no side has any.
std::optional<SummaryTile> tileOfCount(const SummarySubject& subject, std::string title, CountWriter write,
                                       const auto& count) {
  const std::int64_t before = count(kBefore);
  const std::int64_t after = subject.viewed.isPair() ? count(kAfter) : before;
  if (before == 0 && after == 0) return std::nullopt;
  SummaryTile tile{.title = std::move(title), .value = write(after), .link = {.kind = SummaryLink::Kind::kChanges}};
  if (write(before) != write(after)) tile.value = write(before) + " → " + write(after);
  if (subject.viewed.isPair())
    tile.change = before == after ? "as many" : (after < before ? "−" : "+") + write(std::abs(after - before));
  return tile;
}

// What a compiled module launches, outside its fusions.
std::int64_t countKernels(const Module& module) {
  if (!isOptimised(module)) return 0;
  return std::ranges::count_if(module.nodes(), [&](const Node& node) {
    const Graph& graph = module.graph(node.graph);
    const bool runs = node.opClass == OpClass::kFusion || node.opClass == OpClass::kCopy ||
                      (node.opClass == OpClass::kCompute && node.ownsBuffer);
    return runs && graph.kind != GraphKind::kFusion && graph.shorthand.empty();
  });
}

std::int64_t donatedBytes(const Module& module) {
  std::int64_t bytes = 0;
  for (const Donation& donation : donationsOf(module)) bytes = saturatingSum(bytes, donation.bytes);
  return bytes;
}

std::optional<SummaryTile> tileOfDonation(const SummarySubject& subject) {
  const ViewedModules& viewed = subject.viewed;
  if (!viewed.isPair() || subject.isCompilation()) return std::nullopt;
  const Sided<std::int64_t> bytes{donatedBytes(viewed.module(kBefore)), donatedBytes(viewed.module(kAfter))};
  if (bytes[kBefore] == bytes[kAfter]) return std::nullopt;
  return SummaryTile{.title = "Donated arguments",
                     .value = transitionText(Metric::kMemory, Figure{bytes[kBefore]}, Figure{bytes[kAfter]}),
                     .change = deltaText(Metric::kMemory, bytes[kAfter] - bytes[kBefore]),
                     .tone = bytes[kAfter] < bytes[kBefore] ? Tone::kLoss : Tone::kGain,
                     .link = {.kind = SummaryLink::Kind::kChanges}};
}

std::optional<SummaryTile> tileOfKernels(const SummarySubject& subject) {
  const Side side = subject.viewed.isPair() ? kAfter : kBefore;
  std::optional<SummaryTile> tile = tileOfCount(subject, "Kernels", withCommas, [&](Side each) {
    return countKernels(subject.viewed.module(subject.isCompilation() ? kAfter : each));
  });
  if (!tile) return tile;
  const auto fusions = std::ranges::count(subject.viewed.module(side).nodes(), OpClass::kFusion, &Node::opClass);
  if (fusions > 0) tile->quality = counted(fusions, "fusion");
  if (subject.isCompilation()) tile->change.clear();
  return tile;
}

std::optional<SummaryTile> tileOfNodes(const SummarySubject& subject) {
  std::optional<SummaryTile> tile = tileOfCount(
      subject, "Nodes", withCommas, [&](Side side) { return countWrittenNodes(subject.viewed.module(side)); });
  const Module& latest = subject.viewed.module(subject.viewed.isPair() ? kAfter : kBefore);
  if (tile && std::ranges::count(latest.graphs(), GraphKind::kFusion, &Graph::kind) > 0)
    tile->quality = "fused ones too";
  return tile;
}

std::optional<SummaryTile> tileOfParameters(const SummarySubject& subject) {
  // Weights that one side does not show as such have not gone.
  const bool areBothKnown = !subject.isCompilation() && std::ranges::all_of(kSides, [&](Side side) {
    return !subject.viewed.modules[side] || subject.interfaces[side].parameters > 0;
  });
  std::optional<SummaryTile> tile = tileOfCount(subject, "Parameters", parameterCountText, [&](Side side) {
    return subject.interfaces[areBothKnown ? side : subject.described].parameters;
  });
  if (!tile || subject.interface().parameters == 0) return std::nullopt;
  if (!areBothKnown) tile->change.clear();
  tile->quality = counted(std::ssize(subject.interface().weights), "tensor");
  tile->link = linkToNode({subject.described, subject.interface().weights.front().node});
  return tile;
}

std::optional<SummaryTile> tileOfRewrites(const SummarySubject& subject) {
  if (!subject.differs() || subject.diff()->rewrites().empty()) return std::nullopt;
  std::int64_t instances = 0;
  for (const Rewrite& rewrite : subject.diff()->rewrites()) instances += std::ssize(rewrite.patches);
  return SummaryTile{.title = "Rewrites",
                     .value = withCommas(std::ssize(subject.diff()->rewrites())),
                     .quality = "in " + counted(instances, "place"),
                     .link = {.kind = SummaryLink::Kind::kChanges}};
}

}  // namespace

std::vector<SummaryTile> tilesOfSubject(const SummarySubject& subject) {
  std::vector<SummaryTile> tiles;
  if (subject.story() != nullptr) tiles = quantisationTiles(*subject.story());
  const auto add = [&](std::optional<SummaryTile> tile) {
    if (tile && tiles.size() < kMostTiles) tiles.push_back(*std::move(tile));
  };
  add(tileOfDonation(subject));
  for (const Metric metric : {Metric::kMemory, Metric::kFlops, Metric::kTime, Metric::kCollectives})
    add(tileOfMetric(subject, metric));
  if (subject.metric == Metric::kBytesAccessed) add(tileOfMetric(subject, Metric::kBytesAccessed));
  const std::optional<SummaryTile> parameters = tileOfParameters(subject);
  const bool areParametersNews =
      !subject.viewed.isPair() || (parameters && parameters->value.find("→") != std::string::npos);
  if (areParametersNews) add(parameters);
  add(tileOfKernels(subject));
  add(tileOfNodes(subject));
  if (!areParametersNews) add(parameters);
  add(tileOfCount(subject, "Edges", withCommas,
                  [&](Side side) { return std::ssize(subject.viewed.module(side).edges()); }));
  add(tileOfRewrites(subject));
  return tiles;
}

}  // namespace opdiff
