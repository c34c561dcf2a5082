#include "core/summary/memory_chart.h"

#include <algorithm>

namespace opdiff {
namespace {

constexpr std::size_t kMostChartPoints = 240;
constexpr std::size_t kFewestChartPoints = 16;
constexpr std::size_t kChartSlices = 64;

const Memory* chartedMemory(const SummarySubject& subject, Side side) {
  const Memory* memory = subject.costs[side] ? subject.costs[side]->memory() : nullptr;
  return memory != nullptr && memory->curve.size() >= kFewestChartPoints ? memory : nullptr;
}

// The index-th of `count` even slices. None is empty unless there are more slices than items.
template <typename Item>
std::span<const Item> evenSlice(const std::vector<Item>& items, std::size_t index, std::size_t count) {
  const std::size_t first = index * items.size() / count;
  return std::span(items).subspan(first, (index + 1) * items.size() / count - first);
}

// By child of the whole model: how many of these ops lie in it.
std::vector<std::int64_t> countByOutermostPart(const Outline& outline, Side side, std::span<const NodeId> nodes) {
  const std::vector<PartId>& parts = outline.part(kWholeModel).children;
  std::vector<std::int64_t> counts(parts.size());
  for (const NodeId node : nodes) {
    const PartId inner = node == kNone ? kWholeModel : outline.partOf({side, node});
    if (inner == kWholeModel) continue;
    const PartId part = outline.childTowards(kWholeModel, inner);
    if (!standsApart(outline.part(part).kind)) ++counts[std::ranges::lower_bound(parts, part) - parts.begin()];
  }
  return counts;
}

// The schedule is cut into the outermost parts in their order, so that the most ops lie in their own part's stretch.
// A scheduler starts some ops early, such as the buffers of an optimiser, and those make no stretch.
std::vector<MemoryChart::Stretch> stretchesOf(const Outline& outline, const Memory& memory, Side side) {
  const std::vector<PartId>& parts = outline.part(kWholeModel).children;
  const std::size_t slices = std::min(kChartSlices, memory.schedule.size());
  // By slice and part: the most ops that lie rightly up to there, if the slice goes to that part.
  std::vector<std::vector<std::int64_t>> scores;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    scores.push_back(countByOutermostPart(outline, side, evenSlice(memory.schedule, slice, slices)));
    std::int64_t earlier = 0;
    for (std::size_t part = 0; slice > 0 && part < parts.size(); ++part) {
      earlier = std::max(earlier, scores[slice - 1][part]);
      scores[slice][part] += earlier;
    }
  }
  std::vector<MemoryChart::Stretch> stretches;
  const auto shareAt = [&](std::size_t index) { return static_cast<double>(index) / static_cast<double>(slices); };
  std::size_t allowed = parts.size();
  for (std::size_t slice = slices; slice-- > 0 && allowed > 0;) {
    const std::span<const std::int64_t> choices = std::span(scores[slice]).first(allowed);
    const auto best = std::ranges::max_element(choices);
    if (*best == 0) break;
    allowed = static_cast<std::size_t>(best - choices.begin()) + 1;
    const std::string& title = outline.part(parts[allowed - 1]).title;
    if (stretches.empty() || stretches.back().title != title) stretches.push_back({title, 0, shareAt(slice + 1)});
    stretches.back().from = shareAt(slice);
  }
  std::ranges::reverse(stretches);
  return stretches;
}

}  // namespace

std::optional<MemoryChart> memoryChartOf(const SummarySubject& subject) {
  std::optional<MemoryChart> chart;
  for (const Side side : kSides) {
    const Memory* memory = chartedMemory(subject, side);
    if (memory == nullptr) continue;
    if (!chart) chart.emplace();
    MemoryCurve& curve = chart->curves[side];
    const std::size_t points = std::min(kMostChartPoints, memory->curve.size());
    for (std::size_t point = 0; point < points; ++point)
      curve.bytes.push_back(std::ranges::max(evenSlice(memory->curve, point, points)));
    const char* lead = !subject.costs[kAfter] ? "peak: " : side == kBefore ? "before: " : "after: ";
    curve.caption = lead + figureText(Metric::kMemory, {memory->total, memory->quality});
    curve.link = {.kind = SummaryLink::Kind::kLiveBuffers, .node = {.side = side}};
    const std::optional<Side> shown = subject.sideShowing(*subject.costs[side]);
    chart->stretches = shown ? stretchesOf(subject.outline(), *memory, *shown) : std::vector<MemoryChart::Stretch>();
  }
  return chart;
}

}  // namespace opdiff
