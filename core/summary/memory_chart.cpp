#include "core/summary/memory_chart.h"

#include <algorithm>
#include <map>

#include "core/base/commonest.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostChartPoints = 240;
constexpr std::size_t kFewestChartPoints = 16;
constexpr std::size_t kChartSlices = 32;
constexpr double kShortestStretch = 0.07;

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

// Each slice of the schedule is named after the outermost part that most of its ops lie in.
std::vector<MemoryChart::Stretch> stretchesOf(const Outline& outline, const Memory& memory, Side side) {
  std::vector<MemoryChart::Stretch> stretches;
  const std::size_t slices = std::min(kChartSlices, memory.schedule.size());
  for (std::size_t slice = 0; slice < slices; ++slice) {
    std::map<PartId, std::int64_t> counts;
    for (const NodeId node : evenSlice(memory.schedule, slice, slices)) {
      PartId part = node == kNone ? kWholeModel : outline.partOf({side, node});
      while (part != kWholeModel && outline.part(part).parent != kWholeModel) part = outline.part(part).parent;
      if (part != kWholeModel && !standsApart(outline.part(part).kind)) ++counts[part];
    }
    if (counts.empty()) continue;
    const std::string& title = outline.part(commonestFirst(counts).front().first).title;
    const auto shareAt = [&](std::size_t index) { return static_cast<double>(index) / static_cast<double>(slices); };
    if (stretches.empty() || stretches.back().title != title) stretches.push_back({title, shareAt(slice)});
    stretches.back().to = shareAt(slice + 1);
  }
  // A brief visit to another part does not end a stretch.
  std::vector<MemoryChart::Stretch> joined;
  for (const MemoryChart::Stretch& stretch : stretches) {
    if (stretch.to - stretch.from < kShortestStretch) continue;
    if (joined.empty() || joined.back().title != stretch.title) joined.push_back(stretch);
    joined.back().to = stretch.to;
  }
  return joined;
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
