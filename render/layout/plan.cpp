#include "render/layout/plan.h"

#include <cstdlib>

namespace opdiff {
namespace {

// Keeps residual connections, and cuts the edges from a forward pass to its gradients.
constexpr std::int32_t kLongestSpan = 64;

std::int32_t spanOf(const Plan& plan, const PlanEdge& edge) {
  return std::abs(plan.ranks[edge.to] - plan.ranks[edge.from]);
}

// One direction of every box's edges.
class Fan {
 public:
  Fan(const Plan& plan, std::uint32_t PlanEdge::* end)
      : end_(end), counts_(plan.boxes.size()), shortest_(plan.boxes.size()) {
    for (const PlanEdge& edge : plan.edges) counts_[edge.*end] += edge.isStub ? 0 : 1;
  }

  bool isHub(const PlanEdge& edge) const { return !edge.isFavoured && counts_[edge.*end_] > kMostEdgesEachWay; }
  bool isShortestOfHub(const PlanEdge& edge) const { return shortest_[edge.*end_] == &edge; }

  void findShortest(const Plan& plan) {
    for (const PlanEdge& edge : plan.edges) {
      const PlanEdge*& shortest = shortest_[edge.*end_];
      if (!isHub(edge) || edge.isStub || edge.from == edge.to) continue;
      if (shortest == nullptr || spanOf(plan, edge) < spanOf(plan, *shortest)) shortest = &edge;
    }
  }

 private:
  std::uint32_t PlanEdge::* end_;
  std::vector<std::uint32_t> counts_;
  std::vector<const PlanEdge*> shortest_;
};

}  // namespace

Plan makePlan(std::vector<PaneMask> boxes, std::vector<PlanEdge> edges) {
  Plan plan{std::move(boxes), std::move(edges)};
  Fan out(plan, &PlanEdge::from);
  Fan in(plan, &PlanEdge::to);
  std::vector<RankedArc> arcs;
  arcs.reserve(plan.edges.size());
  for (const PlanEdge& edge : plan.edges) {
    arcs.push_back({edge.from, edge.to, edge.firmness, edge.isStub || out.isHub(edge) || in.isHub(edge)});
  }
  plan.ranks = rankVertices(plan.boxes.size(), arcs);

  out.findShortest(plan);
  in.findShortest(plan);
  for (PlanEdge& edge : plan.edges) {
    const bool isCrowded =
        (out.isHub(edge) && !out.isShortestOfHub(edge)) || (in.isHub(edge) && !in.isShortestOfHub(edge));
    edge.isStub |= isCrowded || edge.from == edge.to || spanOf(plan, edge) > kLongestSpan;
  }
  return plan;
}

}  // namespace opdiff
