// Three steps: order the vertices, cutting cycles at their edges of least priority; give each the earliest row; then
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

// Edges by one of their ends, without self-loops.
Grouped<RankedEdge> edgesBy(std::size_t count, std::span<const RankedEdge> edges, Vertex RankedEdge::* end) {
  std::vector<Grouped<RankedEdge>::Keyed> keyed;
  keyed.reserve(edges.size());
  for (const RankedEdge& edge : edges) {
    if (edge.from != edge.to) keyed.emplace_back(edge.*end, edge);
  }
  return {count, keyed};
}

// Kosaraju's algorithm. Vertices on a common cycle get the same number.
std::vector<Vertex> strongComponents(std::size_t count, const Grouped<RankedEdge>& out, const Grouped<RankedEdge>& in) {
  std::vector<Vertex> finished;
  std::vector<std::uint32_t> nextEdge(count, kUnset);
  std::vector<Vertex> stack;
  const auto visit = [&](Vertex vertex) {
    if (nextEdge[vertex] != kUnset) return;
    nextEdge[vertex] = 0;
    stack.push_back(vertex);
  };
  for (Vertex start = 0; start < count; ++start) {
    for (visit(start); !stack.empty();) {
      const Vertex top = stack.back();
      if (nextEdge[top] < out[top].size()) {
        visit(out[top][nextEdge[top]++].to);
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
      for (const RankedEdge& edge : in[top]) stack.push_back(edge.from);
    }
  }
  return component;
}

// Kahn's algorithm. When every vertex left still waits for an edge, it takes the one whose edges cost least to turn.
std::vector<Vertex> orderVertices(std::size_t count, const Grouped<RankedEdge>& out, const Grouped<RankedEdge>& in) {
  constexpr std::array<std::int64_t, 3> kCostByPriority{1, 1 << 6, 1 << 12};
  constexpr std::int64_t kOutsideCycles = std::int64_t{1} << 38;
  const std::vector<Vertex> component = strongComponents(count, out, in);
  const auto costOf = [&](const RankedEdge& edge) {
    return component[edge.from] == component[edge.to] ? kCostByPriority[static_cast<int>(edge.priority)]
                                                      : kOutsideCycles;
  };

  using Entry = std::pair<std::int64_t, Vertex>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  std::vector<std::int64_t> cost(count);
  for (Vertex vertex = 0; vertex < count; ++vertex) {
    for (const RankedEdge& edge : in[vertex]) cost[vertex] += costOf(edge);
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
    for (const RankedEdge& edge : out[vertex]) {
      cost[edge.to] -= costOf(edge);
      if (cost[edge.to] < kOutsideCycles) queue.emplace(cost[edge.to], edge.to);
    }
  }
  return order;
}

// The edges with those that run against `order` turned round.
std::vector<RankedEdge> alongOrder(std::span<const RankedEdge> edges, const std::vector<Vertex>& order) {
  std::vector<std::uint32_t> place(order.size());
  for (std::uint32_t i = 0; i < order.size(); ++i) place[order[i]] = i;
  std::vector<RankedEdge> forward(edges.begin(), edges.end());
  for (RankedEdge& edge : forward) {
    if (place[edge.from] > place[edge.to]) std::swap(edge.from, edge.to);
  }
  return forward;
}

// Whether moving a vertex down shortens as many edges as it lengthens. A side tree, whose vertices all have one user,
// follows its user down and so does not count.
std::vector<bool> findSinkers(const std::vector<Vertex>& order, const Grouped<RankedEdge>& out,
                              const Grouped<RankedEdge>& in) {
  std::vector<bool> sinks(order.size());
  std::vector<bool> isSideTree(order.size());
  for (const Vertex vertex : order) {
    const auto users = std::ranges::count(out[vertex], false, &RankedEdge::slack);
    const auto anchors = std::ranges::count_if(
        in[vertex], [&](const RankedEdge& edge) { return !edge.slack && !isSideTree[edge.from]; });
    sinks[vertex] = !out[vertex].empty() && users >= anchors;
    isSideTree[vertex] = users <= 1 && anchors == 0;
  }
  return sinks;
}

}  // namespace

std::vector<std::int32_t> rankVertices(std::size_t count, std::span<const RankedEdge> edges) {
  const std::vector<Vertex> order =
      orderVertices(count, edgesBy(count, edges, &RankedEdge::from), edgesBy(count, edges, &RankedEdge::to));
  const std::vector<RankedEdge> forward = alongOrder(edges, order);
  const Grouped<RankedEdge> out = edgesBy(count, forward, &RankedEdge::from);
  const Grouped<RankedEdge> in = edgesBy(count, forward, &RankedEdge::to);

  std::vector<std::int32_t> rank(count);
  for (const Vertex vertex : order) {
    for (const RankedEdge& edge : in[vertex]) rank[vertex] = std::max(rank[vertex], rank[edge.from] + 1);
  }
  const std::vector<bool> sinks = findSinkers(order, out, in);
  for (const Vertex vertex : order | std::views::reverse) {
    if (!sinks[vertex]) continue;
    rank[vertex] = std::numeric_limits<std::int32_t>::max();
    for (const RankedEdge& edge : out[vertex]) rank[vertex] = std::min(rank[vertex], rank[edge.to] - 1);
  }
  return rank;
}

}  // namespace opdiff
