#include "render/layout/routing.h"

#include <algorithm>
#include <cmath>

#include "render/layout/band_placement.h"

namespace opdiff {
namespace {

constexpr double kAnchorSpacing = 20;
constexpr double kCornerInset = 18;
// An arrowhead needs a straight stretch.
constexpr double kArrowRoom = 8;
// From the corner of a box with ports to where edges arrive from below.
constexpr double kBesidePorts = 7;

// An edge has two ends: 2 * edge is its upper one, and 2 * edge + 1 its lower one.
using EndId = std::uint32_t;

class Router {
 public:
  Router(const Plan& plan, const LayeredGraph& graph, std::span<const BoxSize> sizes, const Positions& positions)
      : plan_(plan), graph_(graph), sizes_(sizes), positions_(positions), anchors_(2 * plan.edges.size()) {}

  Grouped<Point> run() && {
    std::vector<Grouped<EndId>::Keyed> keyed;
    for (EndId end = 0; end < anchors_.size(); ++end) {
      if (!plan_.edges[end / 2].isStub) keyed.emplace_back(2 * boxOf(end) + end % 2, end);
    }
    Grouped<EndId> bySideOfBox(2 * graph_.boxCount, keyed);
    // Upper ends, lower ends, then upper ends again, each aiming at where the others have just been put.
    for (const std::size_t first : {0, 1, 0}) {
      for (std::size_t side = first; side < 2 * graph_.boxCount; side += 2) {
        placeAnchors(bySideOfBox[side]);
        for (const EndId end : bySideOfBox[side]) keepFixedAnchor(end);
      }
      hasAnchors_ = true;
    }

    std::vector<Grouped<Point>::Keyed> points;
    std::vector<Point> route;
    for (std::uint32_t edge = 0; edge < plan_.edges.size(); ++edge) {
      if (plan_.edges[edge].isStub) continue;
      trace(edge, route);
      for (const Point& point : route) points.emplace_back(edge, point);
    }
    return {plan_.edges.size(), points};
  }

 private:
  // The vertex `steps` along the edge from this end.
  VertexId along(EndId end, std::size_t steps) const {
    const std::span<const VertexId> path = graph_.paths[end / 2];
    return path[end % 2 == 0 ? steps : path.size() - 1 - steps];
  }
  VertexId boxOf(EndId end) const { return along(end, 0); }
  bool isDirect(EndId end) const { return graph_.paths[end / 2].size() == 2; }
  double halfSpan(VertexId box) const { return std::max(0.0, sizes_[box].width / 2.0 - kCornerInset); }

  // Orders the edges that arrive from one box.
  std::uint32_t farPortOf(EndId end) const { return end % 2 == 1 ? plan_.edges[end / 2].port : 0; }

  // Under its next vertex if the box reaches that far, so that as many edges as possible are vertical.
  double wantedAnchor(EndId end) const {
    const VertexId box = boxOf(end);
    const VertexId next = along(end, 1);
    if (hasAnchors_ && isDirect(end) && std::abs(anchors_[end ^ 1] - positions_.x[box]) <= halfSpan(box)) {
      return anchors_[end ^ 1];
    }
    const double nextSpan = isDirect(end) ? halfSpan(next) : 0;
    const double left = std::max(positions_.x[box] - halfSpan(box), positions_.x[next] - nextSpan);
    const double right = std::min(positions_.x[box] + halfSpan(box), positions_.x[next] + nextSpan);
    if (left <= right) return (left + right) / 2;
    return positions_.x[box] + std::copysign(halfSpan(box) * 0.7, positions_.x[next] - positions_.x[box]);
  }

  // Ends that no pane shows together, and that head the same way, can share an anchor.
  bool canShare(EndId one, EndId other) const {
    return (plan_.edges[one / 2].panes & plan_.edges[other / 2].panes) == 0 && along(one, 1) == along(other, 1);
  }

  void placeAtPort(EndId end) {
    const PlanEdge& edge = plan_.edges[end / 2];
    const VertexId box = boxOf(end);
    const double beside =
        std::copysign(sizes_[box].width / 2.0 - kBesidePorts, positions_.x[along(end, 1)] - positions_.x[box]);
    anchors_[end] = positions_.x[box] + (edge.from == box && edge.tailOffset ? *edge.tailOffset : beside);
  }

  void keepFixedAnchor(EndId end) {
    const PlanEdge& edge = plan_.edges[end / 2];
    const std::optional<int>& offset = end % 2 == 0 ? edge.tailOffset : edge.headOffset;
    if (offset && boxOf(end) == (end % 2 == 0 ? edge.from : edge.to))
      anchors_[end] = positions_.x[boxOf(end)] + *offset;
  }

  // Keeps the edges at one side of a box apart, in the order of their ports or else of where they lead.
  void placeAnchors(std::span<EndId> ends) {
    if (ends.empty()) return;
    const VertexId box = boxOf(ends.front());
    if (ends.front() % 2 == 0 && sizes_[box].footHeight > 0) {
      for (const EndId end : ends) placeAtPort(end);
      return;
    }
    std::ranges::stable_sort(ends, {},
                             [&](EndId end) { return std::pair(positions_.x[along(end, 1)], farPortOf(end)); });
    const double reach = std::max(halfSpan(box), sizes_[box].width / 5.0);
    const double spacing = std::min(kAnchorSpacing, 2 * reach / std::max<double>(1, std::ssize(ends) - 1));
    wanted_.clear();
    gaps_.clear();
    for (std::size_t i = 0; i < ends.size(); ++i) {
      wanted_.push_back(wantedAnchor(ends[i]));
      gaps_.push_back(i == 0 || (canShare(ends[i - 1], ends[i]) && (i == 1 || gaps_.back() > 0)) ? 0 : spacing);
    }
    spreadOut(wanted_, gaps_);
    for (std::size_t i = ends.size(); i-- > 0;) {
      wanted_[i] =
          std::min(wanted_[i], i + 1 == ends.size() ? positions_.x[box] + reach : wanted_[i + 1] - gaps_[i + 1]);
    }
    for (std::size_t i = 0; i < ends.size(); ++i) {
      wanted_[i] = std::max(wanted_[i], i == 0 ? positions_.x[box] - reach : wanted_[i - 1] + gaps_[i]);
      anchors_[ends[i]] = std::round(wanted_[i]);
    }
  }

  // Extends a straight stretch instead of adding to it.
  static void append(std::vector<Point>& route, Point point) {
    const std::size_t size = route.size();
    if (size >= 2 && route[size - 1].x == point.x && route[size - 2].x == point.x) route.pop_back();
    if (route.empty() || route.back() != point) route.push_back(point);
  }

  void trace(std::uint32_t id, std::vector<Point>& route) const {
    const PlanEdge& edge = plan_.edges[id];
    const std::span<const VertexId> path = graph_.paths[id];
    const bool pointsDown = path.front() == edge.from;
    const double tailRoom = edge.hasLabel && !pointsDown ? kLabelRoom : 0;
    const RowExtent& first = positions_.rows[graph_.rowOf[path.front()]];
    const RowExtent& last = positions_.rows[graph_.rowOf[path.back()]];
    const double boxBottom = first.top + sizes_[path.front()].height;
    route.clear();
    append(route, {anchors_[2 * id], boxBottom});
    append(route, {anchors_[2 * id], std::max(first.bottom, boxBottom + (pointsDown ? 0 : kArrowRoom))});
    for (const VertexId vertex : path.subspan(1, path.size() - 2)) {
      append(route, {positions_.x[vertex], positions_.rows[graph_.rowOf[vertex]].top});
      append(route, {positions_.x[vertex], positions_.rows[graph_.rowOf[vertex]].bottom});
    }
    append(route, {anchors_[2 * id + 1], last.top - (pointsDown ? kArrowRoom : tailRoom)});
    append(route, {anchors_[2 * id + 1], last.top});
    if (!pointsDown) std::ranges::reverse(route);
  }

  const Plan& plan_;
  const LayeredGraph& graph_;
  std::span<const BoxSize> sizes_;
  const Positions& positions_;
  std::vector<double> anchors_;
  bool hasAnchors_ = false;
  std::vector<double> wanted_;
  std::vector<double> gaps_;
};

}  // namespace

Grouped<Point> routeEdges(const Plan& plan, const LayeredGraph& graph, std::span<const BoxSize> sizes,
                          const Positions& positions) {
  return Router(plan, graph, sizes, positions).run();
}

}  // namespace opdiff
