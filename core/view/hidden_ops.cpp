#include "core/view/hidden_ops.h"

#include <algorithm>
#include <tuple>

namespace opdiff {
namespace {

constexpr std::size_t kMostSources = 16;

// The arc from the source of `first` to the consumer of `last`, on the sides that have both.
Arc joined(const Arc& first, Arc last) {
  last.from = first.from;
  last.control |= first.control;
  last.priority = std::min(last.priority, first.priority);
  last.isBridged = true;
  for (const Side side : kSides) {
    if (first.edges[side] == kNone) last.edges[side] = kNone;
  }
  return last;
}

// Appends `arc` or, if its source is hidden, the bridges that replace it.
void appendResolved(const Arc& arc, const std::vector<bool>& isHidden, const std::vector<std::vector<Arc>>& sources,
                    std::vector<Arc>& arcs) {
  if (!isHidden[arc.from]) return arcs.push_back(arc);
  for (const Arc& source : sources[arc.from]) {
    if (const Arc bridge = joined(source, arc); sidesOf(bridge.edges) != 0) arcs.push_back(bridge);
  }
}

// Bridges from one source to one consumer become one, which has the sides of them all.
void mergeBridges(std::vector<Arc>& arcs, std::size_t start) {
  const auto bridges = std::stable_partition(arcs.begin() + static_cast<std::ptrdiff_t>(start), arcs.end(),
                                             [](const Arc& arc) { return !arc.isBridged; });
  const auto keyOf = [](const Arc& arc) { return std::pair(arc.control, arc.from); };
  std::ranges::stable_sort(bridges, arcs.end(), {}, keyOf);
  auto end = bridges;
  for (auto at = bridges; at != arcs.end(); ++at) {
    if (end == bridges || keyOf(end[-1]) != keyOf(*at)) *end++ = *at;
    for (const Side side : kSides) end[-1].edges[side] = std::min(end[-1].edges[side], at->edges[side]);
  }
  arcs.erase(end, arcs.end());
  std::ranges::stable_partition(arcs.begin() + static_cast<std::ptrdiff_t>(start), arcs.end(),
                                [](const Arc& arc) { return !arc.control; });
}

}  // namespace

std::vector<UnitId> removeUnits(const std::vector<bool>& wantsHidden, std::vector<Arc>& arcs) {
  const std::size_t size = wantsHidden.size();
  std::vector<Grouped<Arc>::Keyed> byConsumer;
  std::vector<Grouped<UnitId>::Keyed> byProducer;
  std::vector<std::uint32_t> undecidedInputs(size);
  for (const Arc& arc : arcs) {
    byConsumer.emplace_back(arc.to, arc);
    if (!wantsHidden[arc.from] || !wantsHidden[arc.to]) continue;
    byProducer.emplace_back(arc.from, arc.to);
    ++undecidedInputs[arc.to];
  }
  const Grouped<Arc> inputs(size, byConsumer);
  const Grouped<UnitId> hiddenUsers(size, byProducer);

  std::vector<UnitId> ready;
  for (UnitId unit = 0; unit < size; ++unit) {
    if (wantsHidden[unit] && undecidedInputs[unit] == 0) ready.push_back(unit);
  }
  std::vector<bool> isHidden(size);
  std::vector<std::vector<Arc>> sources(size);
  while (!ready.empty()) {
    const UnitId unit = ready.back();
    ready.pop_back();
    for (const Arc& arc : inputs[unit]) appendResolved(arc, isHidden, sources, sources[unit]);
    mergeBridges(sources[unit], 0);
    isHidden[unit] = sources[unit].size() <= kMostSources;
    for (const UnitId user : hiddenUsers[unit]) {
      if (--undecidedInputs[user] == 0) ready.push_back(user);
    }
  }

  std::vector<UnitId> newId(size, kNone);
  UnitId next = 0;
  arcs.clear();
  for (UnitId unit = 0; unit < size; ++unit) {
    if (isHidden[unit]) continue;
    newId[unit] = next++;
    const std::size_t start = arcs.size();
    for (const Arc& arc : inputs[unit]) appendResolved(arc, isHidden, sources, arcs);
    mergeBridges(arcs, start);
  }
  for (Arc& arc : arcs) std::tie(arc.from, arc.to) = std::pair(newId[arc.from], newId[arc.to]);
  return newId;
}

}  // namespace opdiff
