// Three steps: order the vertices, cutting cycles at their arcs of least priority; give each the earliest row; then
// sink those that would otherwise wait far above their users.
#include "core/base/ranking.h"

#include <algorithm>
#include <array>
#include <limits>
#include <queue>
#include <ranges>

#include "core/base/grouped.h"

namespace opdiff {
namespace {

using Vertex = std::uint32_t;
constexpr Vertex kUnset = std::numeric_limits<Vertex>::max();

// Arcs by one of their ends, without self-loops.
Grouped<RankedArc> arcsBy(std::size_t count, std::span<const RankedArc> arcs, Vertex RankedArc::* end) {
  std::vector<Grouped<RankedArc>::Keyed> keyed;
  keyed.reserve(arcs.size());
  for (const RankedArc& arc : arcs) {
    if (arc.from != arc.to) keyed.emplace_back(arc.*end, arc);
  }
  return {count, keyed};
}

// Kosaraju's algorithm. Vertices on a common cycle get the same number.
std::vector<Vertex> strongComponents(std::size_t count, const Grouped<RankedArc>& out, const Grouped<RankedArc>& in) {
  std::vector<Vertex> finished;
  std::vector<std::uint32_t> nextArc(count, kUnset);
  std::vector<Vertex> stack;
  const auto visit = [&](Vertex vertex) {
    if (nextArc[vertex] != kUnset) return;
    nextArc[vertex] = 0;
    stack.push_back(vertex);
  };
  for (Vertex start = 0; start < count; ++start) {
    for (visit(start); !stack.empty();) {
      const Vertex top = stack.back();
      if (nextArc[top] < out[top].size()) {
        visit(out[top][nextArc[top]++].to);
      } else {
        finished.push_back(top);
        stack.pop_back();
      }
    }
  }
  std::vector<Vertex> component(count, kUnset);
  for (const Vertex start : finished | std::views::reverse) {
    for (stack = {start}; !stack.empty();) {
      const Vertex top = stack.back();
      stack.pop_back();
      if (component[top] != kUnset) continue;
      component[top] = start;
      for (const RankedArc& arc : in[top]) stack.push_back(arc.from);
    }
  }
  return component;
}

// Kahn's algorithm. When every vertex left still waits for an arc, it takes the one whose arcs cost least to turn.
std::vector<Vertex> orderVertices(std::size_t count, const Grouped<RankedArc>& out, const Grouped<RankedArc>& in) {
  constexpr std::array<std::int64_t, 3> kCostByPriority{1, 1 << 6, 1 << 12};
  constexpr std::int64_t kOutsideCycles = std::int64_t{1} << 38;
  const std::vector<Vertex> component = strongComponents(count, out, in);
  const auto costOf = [&](const RankedArc& arc) {
    return component[arc.from] == component[arc.to] ? kCostByPriority[static_cast<int>(arc.priority)] : kOutsideCycles;
  };

  using Entry = std::pair<std::int64_t, Vertex>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  std::vector<std::int64_t> cost(count);
  for (Vertex vertex = 0; vertex < count; ++vertex) {
    for (const RankedArc& arc : in[vertex]) cost[vertex] += costOf(arc);
    if (cost[vertex] < kOutsideCycles) queue.emplace(cost[vertex], vertex);
  }
  std::vector<Vertex> order;
  std::vector<bool> taken(count);
  while (!queue.empty()) {
    const Vertex vertex = queue.top().second;
    queue.pop();
    if (taken[vertex]) continue;
    taken[vertex] = true;
    order.push_back(vertex);
    for (const RankedArc& arc : out[vertex]) {
      cost[arc.to] -= costOf(arc);
      if (cost[arc.to] < kOutsideCycles) queue.emplace(cost[arc.to], arc.to);
    }
  }
  return order;
}

// The arcs with those that run against `order` turned round.
std::vector<RankedArc> alongOrder(std::span<const RankedArc> arcs, const std::vector<Vertex>& order) {
  std::vector<std::uint32_t> place(order.size());
  for (std::uint32_t i = 0; i < order.size(); ++i) place[order[i]] = i;
  std::vector<RankedArc> forward(arcs.begin(), arcs.end());
  for (RankedArc& arc : forward) {
    if (place[arc.from] > place[arc.to]) std::swap(arc.from, arc.to);
  }
  return forward;
}

// Whether moving a vertex down shortens as many arcs as it lengthens. A side tree, whose vertices all have one user,
// follows its user down and so does not count.
std::vector<bool> findSinkers(const std::vector<Vertex>& order, const Grouped<RankedArc>& out,
                              const Grouped<RankedArc>& in) {
  std::vector<bool> sinks(order.size());
  std::vector<bool> isSideTree(order.size());
  for (const Vertex vertex : order) {
    const auto users = std::ranges::count(out[vertex], false, &RankedArc::slack);
    const auto anchors =
        std::ranges::count_if(in[vertex], [&](const RankedArc& arc) { return !arc.slack && !isSideTree[arc.from]; });
    sinks[vertex] = !out[vertex].empty() && users >= anchors;
    isSideTree[vertex] = users <= 1 && anchors == 0;
  }
  return sinks;
}

}  // namespace

std::vector<std::int32_t> rankVertices(std::size_t count, std::span<const RankedArc> arcs) {
  const std::vector<Vertex> order =
      orderVertices(count, arcsBy(count, arcs, &RankedArc::from), arcsBy(count, arcs, &RankedArc::to));
  const std::vector<RankedArc> forward = alongOrder(arcs, order);
  const Grouped<RankedArc> out = arcsBy(count, forward, &RankedArc::from);
  const Grouped<RankedArc> in = arcsBy(count, forward, &RankedArc::to);

  std::vector<std::int32_t> rank(count);
  for (const Vertex vertex : order) {
    for (const RankedArc& arc : in[vertex]) rank[vertex] = std::max(rank[vertex], rank[arc.from] + 1);
  }
  const std::vector<bool> sinks = findSinkers(order, out, in);
  for (const Vertex vertex : order | std::views::reverse) {
    if (!sinks[vertex]) continue;
    rank[vertex] = std::numeric_limits<std::int32_t>::max();
    for (const RankedArc& arc : out[vertex]) rank[vertex] = std::min(rank[vertex], rank[arc.to] - 1);
  }
  return rank;
}

}  // namespace opdiff
