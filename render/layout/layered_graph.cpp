#include "render/layout/layered_graph.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

namespace opdiff {
namespace {

constexpr std::uint32_t kUnset = std::numeric_limits<std::uint32_t>::max();
constexpr int kMostStepsSearched = 256;

// Finds each edge its path, shortest edges first, so that a long one can follow a way that is already there.
class PathFinder {
 public:
  PathFinder(const Plan& plan, std::vector<std::int32_t>& ranks)
      : ranks_(ranks), panes_(plan.boxes), lastSegment_(plan.boxes.size(), kUnset) {}

  std::vector<VertexId> add(VertexId top, VertexId bottom, PaneMask panes) {
    std::vector<VertexId> path{top};
    int steps = 0;
    if (ranks_[bottom] - ranks_[top] > 1 && extendThroughGap(path, bottom, panes, steps)) {
      for (const VertexId vertex : path) panes_[vertex] |= panes;
    } else {
      for (std::int32_t rank = ranks_[top] + 1; rank < ranks_[bottom]; ++rank) {
        path.push_back(static_cast<VertexId>(ranks_.size()));
        ranks_.push_back(rank);
        panes_.push_back(panes);
        lastSegment_.push_back(kUnset);
      }
      path.push_back(bottom);
    }
    for (std::size_t i = 1; i < path.size(); ++i) {
      earlierSegment_.push_back(std::exchange(lastSegment_[path[i - 1]], segments_.size()));
      segments_.emplace_back(path[i - 1], path[i]);
    }
    return path;
  }

  const std::vector<Grouped<VertexId>::Keyed>& segments() const { return segments_; }

 private:
  // Where nodes were removed, the edge that replaces them runs straight through the gap that they leave in its pane.
  // The depth is bounded by an edge's longest span.
  bool extendThroughGap(std::vector<VertexId>& path, VertexId bottom, PaneMask panes, int& steps) const {
    for (std::uint32_t at = lastSegment_[path.back()]; at != kUnset; at = earlierSegment_[at]) {
      const VertexId next = segments_[at].second;
      if (++steps > kMostStepsSearched) return false;
      if (next != bottom && ((panes_[next] & panes) != 0 || ranks_[next] >= ranks_[bottom])) continue;
      path.push_back(next);
      if (next == bottom || extendThroughGap(path, bottom, panes, steps)) return true;
      path.pop_back();
    }
    return false;
  }

  std::vector<std::int32_t>& ranks_;
  std::vector<PaneMask> panes_;
  std::vector<Grouped<VertexId>::Keyed> segments_;
  // The segments below each vertex, as linked lists.
  std::vector<std::uint32_t> lastSegment_;
  std::vector<std::uint32_t> earlierSegment_;
};

// Each vertex's component, numbered in the order of their first vertices.
std::vector<std::uint32_t> findComponents(std::size_t count, const std::vector<Grouped<VertexId>::Keyed>& segments) {
  std::vector<VertexId> parent(count);
  std::iota(parent.begin(), parent.end(), 0);
  const auto rootOf = [&](VertexId vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
  };
  for (const auto& [upper, lower] : segments) {
    const VertexId one = rootOf(upper);
    const VertexId other = rootOf(lower);
    parent[std::max(one, other)] = std::min(one, other);
  }
  std::vector<std::uint32_t> component(count);
  std::uint32_t found = 0;
  for (VertexId vertex = 0; vertex < count; ++vertex) {
    component[vertex] = rootOf(vertex) == vertex ? found++ : component[rootOf(vertex)];
  }
  return component;
}

void groupIntoRows(const Plan& plan, const std::vector<std::uint32_t>& componentOf, LayeredGraph& graph) {
  std::vector<std::pair<std::int32_t, std::int32_t>> rankRanges;
  for (VertexId vertex = 0; vertex < componentOf.size(); ++vertex) {
    const std::int32_t rank = graph.ranks[vertex];
    if (componentOf[vertex] == graph.components.size()) {
      graph.components.emplace_back();
      rankRanges.emplace_back(rank, rank);
    }
    auto& [least, most] = rankRanges[componentOf[vertex]];
    std::tie(least, most) = std::pair(std::min(least, rank), std::max(most, rank));
    ++graph.components[componentOf[vertex]].vertexCount;
    if (!graph.isWaypoint(vertex)) graph.components[componentOf[vertex]].panes |= plan.boxes[vertex];
  }
  std::uint32_t rowCount = 0;
  for (std::size_t i = 0; i < graph.components.size(); ++i) {
    graph.components[i].firstRow = rowCount;
    graph.components[i].endRow = rowCount += rankRanges[i].second - rankRanges[i].first + 1;
  }
  std::vector<Grouped<VertexId>::Keyed> keyed;
  keyed.reserve(componentOf.size());
  for (VertexId vertex = 0; vertex < componentOf.size(); ++vertex) {
    const std::uint32_t own = componentOf[vertex];
    graph.rowOf.push_back(graph.components[own].firstRow + graph.ranks[vertex] - rankRanges[own].first);
    keyed.emplace_back(graph.rowOf.back(), vertex);
  }
  graph.rows = Grouped<VertexId>(rowCount, keyed);
}

}  // namespace

LayeredGraph::LayeredGraph(const Plan& plan) : boxCount(plan.boxes.size()), ranks(plan.ranks) {
  std::vector<std::pair<std::int32_t, std::uint32_t>> bySpan;
  for (std::uint32_t id = 0; id < plan.edges.size(); ++id) {
    const PlanEdge& edge = plan.edges[id];
    if (!edge.isStub) bySpan.emplace_back(std::abs(ranks[edge.to] - ranks[edge.from]), id);
  }
  std::ranges::sort(bySpan);

  PathFinder finder(plan, ranks);
  std::vector<Grouped<VertexId>::Keyed> steps;
  for (const auto& [span, id] : bySpan) {
    const PlanEdge& edge = plan.edges[id];
    const bool pointsDown = ranks[edge.from] < ranks[edge.to];
    for (const VertexId vertex :
         finder.add(pointsDown ? edge.from : edge.to, pointsDown ? edge.to : edge.from, edge.panes)) {
      steps.emplace_back(id, vertex);
    }
  }
  paths = Grouped<VertexId>(plan.edges.size(), steps);
  below = Grouped<VertexId>(ranks.size(), finder.segments());
  groupIntoRows(plan, findComponents(ranks.size(), finder.segments()), *this);
}

}  // namespace opdiff
