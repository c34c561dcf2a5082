#include "core/view/hidden_ops.h"

#include <algorithm>
#include <tuple>

namespace opdiff {
namespace {

constexpr std::size_t kMostSources = 16;

// The edge from the source of `first` to the consumer of `last`, on the sides that have both.
UnionEdge joined(const UnionEdge& first, UnionEdge last) {
  last.from = first.from;
  last.control |= first.control;
  last.priority = std::min(last.priority, first.priority);
  last.isBridged = true;
  for (const Side side : kSides) {
    if (first.pair[side] == kNone) last.pair[side] = kNone;
  }
  return last;
}

// Appends `edge` or, if its source is hidden, the bridges that replace it.
void appendResolved(const UnionEdge& edge, const std::vector<bool>& isHidden,
                    const std::vector<std::vector<UnionEdge>>& sources, std::vector<UnionEdge>& edges) {
  if (!isHidden[edge.from]) return edges.push_back(edge);
  for (const UnionEdge& source : sources[edge.from]) {
    if (const UnionEdge bridge = joined(source, edge); sidesOf(bridge.pair) != 0) edges.push_back(bridge);
  }
}

// Bridges from one source to one consumer become one, which has the sides of them all.
void mergeBridges(std::vector<UnionEdge>& edges, std::size_t start) {
  const auto bridges = std::stable_partition(edges.begin() + static_cast<std::ptrdiff_t>(start), edges.end(),
                                             [](const UnionEdge& edge) { return !edge.isBridged; });
  const auto keyOf = [](const UnionEdge& edge) { return std::pair(edge.control, edge.from); };
  std::ranges::stable_sort(bridges, edges.end(), {}, keyOf);
  auto end = bridges;
  for (auto at = bridges; at != edges.end(); ++at) {
    if (end == bridges || keyOf(end[-1]) != keyOf(*at)) *end++ = *at;
    for (const Side side : kSides) end[-1].pair[side] = std::min(end[-1].pair[side], at->pair[side]);
  }
  edges.erase(end, edges.end());
  std::ranges::stable_partition(edges.begin() + static_cast<std::ptrdiff_t>(start), edges.end(),
                                [](const UnionEdge& edge) { return !edge.control; });
}

}  // namespace

std::vector<UnionNodeId> removeNodes(const std::vector<bool>& wantsHidden, std::vector<UnionEdge>& edges) {
  const std::size_t size = wantsHidden.size();
  std::vector<Grouped<UnionEdge>::Keyed> byConsumer;
  std::vector<Grouped<UnionNodeId>::Keyed> byProducer;
  std::vector<std::uint32_t> undecidedInputs(size);
  for (const UnionEdge& edge : edges) {
    byConsumer.emplace_back(edge.to, edge);
    if (!wantsHidden[edge.from] || !wantsHidden[edge.to]) continue;
    byProducer.emplace_back(edge.from, edge.to);
    ++undecidedInputs[edge.to];
  }
  const Grouped<UnionEdge> inputs(size, byConsumer);
  const Grouped<UnionNodeId> hiddenUsers(size, byProducer);

  std::vector<UnionNodeId> ready;
  for (UnionNodeId node = 0; node < size; ++node) {
    if (wantsHidden[node] && undecidedInputs[node] == 0) ready.push_back(node);
  }
  std::vector<bool> isHidden(size);
  std::vector<std::vector<UnionEdge>> sources(size);
  while (!ready.empty()) {
    const UnionNodeId node = ready.back();
    ready.pop_back();
    for (const UnionEdge& edge : inputs[node]) appendResolved(edge, isHidden, sources, sources[node]);
    mergeBridges(sources[node], 0);
    isHidden[node] = sources[node].size() <= kMostSources;
    for (const UnionNodeId user : hiddenUsers[node]) {
      if (--undecidedInputs[user] == 0) ready.push_back(user);
    }
  }

  std::vector<UnionNodeId> newId(size, kNone);
  UnionNodeId next = 0;
  edges.clear();
  for (UnionNodeId node = 0; node < size; ++node) {
    if (isHidden[node]) continue;
    newId[node] = next++;
    const std::size_t start = edges.size();
    for (const UnionEdge& edge : inputs[node]) appendResolved(edge, isHidden, sources, edges);
    mergeBridges(edges, start);
  }
  for (UnionEdge& edge : edges) std::tie(edge.from, edge.to) = std::pair(newId[edge.from], newId[edge.to]);
  return newId;
}

}  // namespace opdiff
