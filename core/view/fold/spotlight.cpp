#include "core/view/fold/spotlight.h"

#include <algorithm>

namespace opdiff {
namespace {

constexpr int kMostExamples = 6;
constexpr int kMostExampleCallers = 2;
constexpr std::size_t kMostUnitsOfExample = 10;
constexpr int kMostNeighboursEachWay = 3;

class Spotlight {
 public:
  explicit Spotlight(const Outline& outline) : outline_(outline), isLit_(outline.graph.size()) {}

  const std::vector<UnitId>& units() const { return units_; }
  // Chips included.
  int boxes() const { return boxes_; }
  std::vector<bool> flags() && { return std::move(isLit_); }

  // Returns whether the unit is new.
  bool add(UnitId unit) {
    if (isLit_[unit] || outline_.chips.isChip(unit)) return false;
    isLit_[unit] = true;
    units_.push_back(unit);
    const auto isChip = [&](const Arc& arc) { return !arc.control && outline_.chips.isChip(arc.from); };
    boxes_ += 1 + static_cast<int>(std::ranges::count_if(outline_.graph.inputs(unit), isChip));
    return true;
  }

  // Adds the data neighbours of the units so far, but those of a hub, until there are `room` boxes.
  void addContext(int room) {
    const auto addEnds = [&](std::span<const Arc> arcs, UnitId Arc::* end) {
      const auto isContext = [&](const Arc& arc) { return !arc.control && !outline_.chips.isChip(arc.*end); };
      if (std::ranges::count_if(arcs, isContext) > kMostNeighboursEachWay) return;
      for (const Arc& arc : arcs) {
        if (isContext(arc) && boxes_ < room) add(arc.*end);
      }
    };
    for (const UnitId unit : std::vector(units_)) {
      addEnds(outline_.graph.inputs(unit), &Arc::from);
      addEnds(outline_.graph.outputs(unit), &Arc::to);
    }
  }

 private:
  const Outline& outline_;
  std::vector<bool> isLit_;
  std::vector<UnitId> units_;
  int boxes_ = 0;
};

// The boxes that show a patch in this graph.
std::vector<UnitId> unitsOfPatch(const Outline& outline, const std::vector<NodePair>& patch) {
  std::vector<UnitId> units;
  for (const NodePair& pair : std::span(patch).first(std::min(patch.size(), kMostUnitsOfExample))) {
    for (const Side side : kSides) {
      const UnitId unit = outline.graph.unitOf({side, pair[side]});
      if (unit != kNone) units.push_back(outline.chips.hostOf(unit, side));
    }
  }
  return units;
}

// Taking the earliest instance of every rewrite keeps the examples close together.
std::vector<UnitId> earliestPatch(const Outline& outline, const Rewrite& rewrite) {
  std::vector<UnitId> earliest;
  for (const std::vector<NodePair>& patch : rewrite.patches) {
    std::vector<UnitId> units = unitsOfPatch(outline, patch);
    if (!units.empty() && (earliest.empty() || outline.place[units[0]] < outline.place[earliest[0]])) {
      earliest = std::move(units);
    }
  }
  return earliest;
}

void addExamples(const Outline& outline, int room, Spotlight& spotlight) {
  int examples = 0;
  for (const Rewrite& rewrite : outline.graph.viewed().diff->rewrites()) {
    if (examples == kMostExamples || spotlight.boxes() >= room) break;
    const std::vector<UnitId> units = earliestPatch(outline, rewrite);
    for (const UnitId unit : units) spotlight.add(unit);
    examples += units.empty() ? 0 : 1;
  }
  // The rewrite of a variable lies in another graph than its users.
  for (UnitId unit = 0; unit < outline.graph.size() && examples < kMostExamples && spotlight.boxes() < room; ++unit) {
    if (outline.graph.unit(unit).standsForChangedVariable && spotlight.add(outline.chips.hostOf(unit, kAfter)))
      ++examples;
  }
  // The rewrites lie in callees, which only an unchanged caller leads to.
  int callers = 0;
  for (const UnitId id : outline.order) {
    const Unit& unit = outline.graph.unit(id);
    if (callers < kMostExampleCallers && unit.hasChangesInside && unit.status == NodeStatus::kSame) {
      callers += spotlight.add(id) ? 1 : 0;
    }
  }
}

}  // namespace

std::vector<bool> spotlightChanges(const Outline& outline, int room) {
  Spotlight everyChange(outline);
  for (const UnitId unit : outline.order) {
    if (outline.isNotable[unit]) everyChange.add(unit);
  }
  if (everyChange.boxes() <= room * 3 / 4) {
    everyChange.addContext(room);
    return std::move(everyChange).flags();
  }
  Spotlight examples(outline);
  addExamples(outline, room / 4, examples);
  examples.addContext(room / 3);
  return std::move(examples).flags();
}

std::vector<bool> spotlightAround(const Outline& outline, const std::vector<UnitId>& centres, int radius, Reach reach) {
  Spotlight spotlight(outline);
  for (const UnitId centre : centres) {
    spotlight.add(centre);
    if (!outline.chips.isChip(centre)) continue;
    for (const Arc& arc : outline.graph.outputs(outline.chips.tailOf(centre))) spotlight.add(arc.to);
  }
  std::size_t next = 0;
  for (int step = 0; step < radius && next < spotlight.units().size(); ++step) {
    for (const std::size_t end = spotlight.units().size(); next < end; ++next) {
      const UnitId unit = spotlight.units()[next];
      if (reach != Reach::kUsers) {
        for (const Arc& arc : outline.graph.inputs(unit)) spotlight.add(arc.from);
      }
      if (reach != Reach::kInputs) {
        for (const Arc& arc : outline.graph.outputs(unit)) spotlight.add(arc.to);
      }
    }
  }
  return std::move(spotlight).flags();
}

std::vector<bool> spotlightPaths(const Outline& outline, const std::vector<UnitId>& oneEnd,
                                 const std::vector<UnitId>& otherEnd) {
  std::vector<bool> lit(outline.graph.size());
  for (const auto& [start, end] : {std::pair(&oneEnd, &otherEnd), std::pair(&otherEnd, &oneEnd)}) {
    const std::vector<bool> below = spotlightAround(outline, *start, kFarthestRadius, Reach::kUsers);
    // Nothing leads to a chip, though something may lead to its host.
    std::vector<UnitId> solidEnds = *end;
    std::erase_if(solidEnds, [&](UnitId unit) { return outline.chips.isChip(unit); });
    const std::vector<bool> above = spotlightAround(outline, solidEnds, kFarthestRadius, Reach::kInputs);
    for (UnitId unit = 0; unit < lit.size(); ++unit) lit[unit] = lit[unit] || (below[unit] && above[unit]);
    for (const UnitId unit : *start) lit[outline.chips.hostOf(unit, kAfter)] = true;
  }
  return lit;
}

}  // namespace opdiff
