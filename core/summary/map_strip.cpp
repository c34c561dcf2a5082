#include "core/summary/map_strip.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>

#include "core/base/text.h"
#include "core/summary/sections.h"
#include "core/view/main_flow.h"

namespace opdiff {
namespace {

constexpr auto kStripSizes = std::to_array<std::size_t>({4, 6, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 25, 30});
// A change in cost is a part's mark if it is one in this many of the whole change.
constexpr std::int64_t kLeastShareOfMark = 200;

// By part: whether the sibling before it feeds it. Branches that run side by side follow each other only on the page.
std::vector<bool> findFollowers(const ViewedModules& viewed) {
  const Outline& outline = *viewed.outline;
  std::vector<bool> follows(outline.parts().size());
  for (const Side side : kSides) {
    if (!viewed.modules[side]) continue;
    for (const Edge& edge : viewed.module(side).edges()) {
      const NodeId source = flowSourceOf(viewed, side, edge);
      if (source == kNone) continue;
      const PartId from = outline.partOf({side, source});
      PartId to = outline.partOf({side, edge.consumer});
      if (from >= to) continue;
      while (!outline.holds(outline.part(to).parent, from)) to = outline.part(to).parent;
      const PartId around = outline.part(to).parent;
      // The last part inside the sibling before comes right before it.
      if (from != around && outline.holds(outline.childTowards(around, from), to - 1)) follows[to] = true;
    }
  }
  return follows;
}

class StripMaker {
 public:
  explicit StripMaker(const SummarySubject& subject)
      : subject_(subject), outline_(subject.outline()), followsSibling_(findFollowers(subject.viewed)) {}

  MapStrip stripWithin(std::size_t mostBoxes) {
    const std::vector<bool> isOpen = outline_.openedWithin(mostBoxes, [&](PartId id) { return shareOfGrowth(id); });
    MapStrip strip;
    std::vector<std::pair<PartId, int>> waiting;
    const auto enter = [&](PartId id, int depth) {
      for (const PartId child : outline_.part(id).children | std::views::reverse) waiting.emplace_back(child, depth);
    };
    enter(kWholeModel, 0);
    if (waiting.empty()) waiting.emplace_back(kWholeModel, 0);
    while (!waiting.empty()) {
      const auto [id, depth] = waiting.back();
      waiting.pop_back();
      // What no step runs is worth a row only if it changed.
      if (entryOf(id).standsAside && outline_.part(id).changes == 0 && outline_.part(kWholeModel).children.size() > 2)
        continue;
      MapEntry& entry = strip.emplace_back(entryOf(id));
      entry.depth = depth;
      entry.isFrame = isOpen[id] && !outline_.part(id).children.empty();
      if (entry.isFrame) enter(id, depth + 1);
    }
    return strip;
  }

 private:
  const MapEntry& entryOf(PartId id) {
    const auto [known, isNew] = entries_.try_emplace(id);
    MapEntry& entry = known->second;
    if (!isNew) return entry;
    const Part& part = outline_.part(id);
    entry = {.title = part.title,
             .detail = detailOf(part),
             .standsAside = standsApart(part.kind) && part.kind != PartKind::kInputs,
             .followsSibling = followsSibling_[id],
             .link = linkToPart(id)};
    if (subject_.viewed.isPair()) {
      markChange(id, entry);
    } else if (subject_.weigher) {
      markShare(id, entry);
    }
    // What no step runs must not outshine the model.
    if (entry.standsAside) entry.heat = std::min(entry.heat, 1);
    return entry;
  }

  static std::string detailOf(const Part& part) {
    const std::int64_t nodes = std::ranges::max(part.writtenNodes);
    if (nodes == 0 || part.kind == PartKind::kInputs) return part.contents;
    const bool addsContents = !part.contents.empty() && part.title.find(part.contents) == std::string::npos;
    return (addsContents ? part.contents + " · " : "") + counted(nodes, "node");
  }

  SidedCost costOf(PartId id) const {
    SidedNodes nodes;
    for (const Side side : kSides) {
      if (!subject_.viewed.modules[side]) continue;
      const std::span<const NodeId> own = outline_.nodesOf(id, side);
      nodes[side].assign(own.begin(), own.end());
    }
    SidedCost cost = subject_.weigher->weighOwn(nodes);
    // Where both sides leave something out, the rest is compared, as it is in the sentence.
    const auto isPartial = [](const auto& figure) { return figure && figure->quality == Quality::kLowerBound; };
    if (std::ranges::all_of(cost.figures, isPartial)) {
      for (std::optional<Figure>& figure : cost.figures) figure = Figure{figure.value_or(Figure()).amount};
    }
    return cost;
  }

  // It rises fast at first, so that middling shares show.
  static int heatOfShare(std::int64_t part, std::int64_t whole) {
    const double share = static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1));
    return part == 0 ? 0 : std::clamp(static_cast<int>(100 * std::sqrt(share)), 1, 100);
  }

  std::int64_t changesInModel() const {
    std::int64_t changes = outline_.part(kWholeModel).changes;
    for (const PartId id : outline_.part(kWholeModel).children)
      changes -= standsApart(outline_.part(id).kind) ? outline_.part(id).changes : 0;
    return changes;
  }

  // Null unless there are two sides and their costs.
  const MetricChange* leadingChange() const {
    return subject_.diff() != nullptr && subject_.weigher ? subject_.leadingChange() : nullptr;
  }

  std::int64_t growthOf(PartId id) {
    const auto [known, isNew] = growths_.try_emplace(id);
    if (isNew) {
      const SidedCost cost = costOf(id);
      known->second = cost.isNoise() ? 0 : cost.growth().value_or(0);
    }
    return known->second;
  }

  double shareOfGrowth(PartId id) {
    const MetricChange* change = leadingChange();
    if (change == nullptr || change->delta() == 0) return 0;
    return std::min(1.0, std::abs(static_cast<double>(growthOf(id)) / static_cast<double>(change->delta())));
  }

  void markChange(PartId id, MapEntry& entry) {
    if (subject_.diff() == nullptr) return;
    const Part& part = outline_.part(id);
    entry.mark = part.changes == 0               ? "same"
                 : part.sides == maskOf(kAfter)  ? "added"
                 : part.sides == maskOf(kBefore) ? "removed"
                                                 : counted(part.changes, "change");
    const MetricChange* change = leadingChange();
    if (change == nullptr) {
      entry.heat = heatOfShare(part.changes, changesInModel());
      return;
    }
    const std::int64_t growth = growthOf(id);
    entry.heat = part.changes > 0 ? 1 : 0;
    if (std::abs(growth) <= std::abs(change->delta()) / kLeastShareOfMark) return;
    entry.mark = deltaText(change->metric, growth) + (change->metric == Metric::kFlops ? " FLOPs" : "");
    entry.heat = heatOfShare(std::abs(growth), std::abs(change->delta()));
  }

  void markShare(PartId id, MapEntry& entry) const {
    const Metric metric = subject_.metric.value_or(Metric::kFlops);
    const std::int64_t whole = subject_.figureOf(kBefore, metric).value_or(Figure()).amount;
    const std::int64_t amount = costOf(id).figures[kBefore].value_or(Figure()).amount;
    if (amount == 0) return;
    entry.mark = shareText(amount, whole);
    entry.heat = amount < whole / 100 ? 0 : heatOfShare(amount, whole);
  }

  const SummarySubject& subject_;
  const Outline& outline_;
  std::vector<bool> followsSibling_;
  std::map<PartId, MapEntry> entries_;
  std::map<PartId, std::int64_t> growths_;
};

}  // namespace

std::vector<MapStrip> mapStripsOf(const SummarySubject& subject) {
  StripMaker maker(subject);
  std::vector<MapStrip> strips;
  for (const std::size_t size : kStripSizes) {
    MapStrip strip = maker.stripWithin(size);
    if (strips.empty() || strip.size() > strips.back().size()) strips.push_back(std::move(strip));
  }
  return strips;
}

}  // namespace opdiff
