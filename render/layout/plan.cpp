#include "render/layout/plan.h"

#include <algorithm>
#include <cstdlib>

namespace opdiff {
namespace {

// Keeps residual connections, and cuts the edges from a forward pass to its gradients.
constexpr std::int32_t kLongestSpan = 64;
constexpr std::uint32_t kMostPortsAllowedFor = 48;
// These need no lanes, and are often all that ties their producers to the picture.
constexpr std::uint32_t kMostInputsFromNextRow = 64;

std::int32_t spanOf(const Plan& plan, const PlanEdge& edge) {
  return std::abs(plan.ranks[edge.to] - plan.ranks[edge.from]);
}

// One direction of every box's edges.
class Fan {
 public:
  Fan(const Plan& plan, std::uint32_t PlanEdge::* end) : end_(end), boxes_(plan.boxes.size()) {
    for (const PlanEdge& edge : plan.edges) {
      if (edge.isStub) continue;
      Tally& box = boxes_[edge.*end];
      ++box.edges;
      box.dataEdges += edge.isControl ? 0 : 1;
      if (end == &PlanEdge::from) box.ports = std::max(box.ports, std::min(edge.port, kMostPortsAllowedFor));
    }
  }

  bool isHub(const PlanEdge& edge) const {
    const Tally& box = boxes_[edge.*end_];
    return !edge.isFavoured && (edge.isControl ? box.edges : box.dataEdges) > kMostEdgesEachWay + box.ports;
  }

  void findShortest(const Plan& plan) {
    for (const PlanEdge& edge : plan.edges) {
      if (!isCandidate(edge)) continue;
      Tally& box = boxes_[edge.*end_];
      if (box.shortest == nullptr || spanOf(plan, edge) < spanOf(plan, *box.shortest)) {
        box.shortest = &edge;
        box.equallyShort = 0;
      }
      box.equallyShort += spanOf(plan, edge) == spanOf(plan, *box.shortest) ? 1 : 0;
    }
  }

  // A hub keeps its shortest edges, or one of them if even they are too many.
  bool crowdsOut(const Plan& plan, const PlanEdge& edge) const {
    if (!isCandidate(edge)) return isHub(edge);
    const Tally& box = boxes_[edge.*end_];
    const bool areNextRowsInputs = end_ == &PlanEdge::to && !edge.isControl && spanOf(plan, *box.shortest) == 1;
    return box.equallyShort > (areNextRowsInputs ? kMostInputsFromNextRow : kMostEdgesEachWay)
               ? &edge != box.shortest
               : spanOf(plan, edge) > spanOf(plan, *box.shortest);
  }

 private:
  struct Tally {
    std::uint32_t edges = 0;
    std::uint32_t dataEdges = 0;
    std::uint32_t ports = 0;
    std::uint32_t equallyShort = 0;
    const PlanEdge* shortest = nullptr;
  };

  bool isCandidate(const PlanEdge& edge) const {
    return isHub(edge) && !edge.isStub && edge.from != edge.to &&
           (!edge.isControl || boxes_[edge.*end_].dataEdges == 0);
  }

  std::uint32_t PlanEdge::* end_;
  std::vector<Tally> boxes_;
};

// A picture with few rows and many boxes in some is a strip. Boxes that nothing uses can stand lower at no cost but a
// longer edge, so they leave its crowded rows for emptier ones.
void staggerLeaves(Plan& plan) {
  constexpr std::int32_t kMostBoxesOfNarrowRow = 7;
  constexpr std::int32_t kLongestDrop = 3;
  if (plan.ranks.empty()) return;
  std::vector<std::int32_t> counts(std::ranges::max(plan.ranks) + 1);
  for (const std::int32_t rank : plan.ranks) ++counts[rank];
  if (std::ranges::max(counts) <= std::ssize(counts)) return;
  std::vector<bool> isLeaf(plan.boxes.size());
  for (const PlanEdge& edge : plan.edges) isLeaf[edge.to] = isLeaf[edge.to] || !edge.isStub;
  for (const PlanEdge& edge : plan.edges) isLeaf[edge.from] = false;
  for (std::size_t box = 0; box < isLeaf.size(); ++box) {
    std::int32_t& rank = plan.ranks[box];
    if (!isLeaf[box] || counts[rank] <= kMostBoxesOfNarrowRow) continue;
    const auto own = counts.begin() + rank;
    const auto emptiest = std::min_element(own, own + std::min<std::ptrdiff_t>(kLongestDrop + 1, counts.end() - own));
    if (*emptiest + 1 >= *own) continue;
    --*own;
    ++*emptiest;
    rank = static_cast<std::int32_t>(emptiest - counts.begin());
  }
}

}  // namespace

Plan makePlan(std::vector<PaneMask> boxes, std::vector<PlanEdge> edges) {
  Plan plan{std::move(boxes), std::move(edges)};
  Fan out(plan, &PlanEdge::from);
  Fan in(plan, &PlanEdge::to);
  std::vector<RankedEdge> ranked;
  ranked.reserve(plan.edges.size());
  for (const PlanEdge& edge : plan.edges) {
    ranked.push_back({edge.from, edge.to, edge.priority, edge.isStub || out.isHub(edge) || in.isHub(edge)});
  }
  plan.ranks = rankVertices(plan.boxes.size(), ranked);

  out.findShortest(plan);
  in.findShortest(plan);
  for (PlanEdge& edge : plan.edges) {
    const bool isCrowded = out.crowdsOut(plan, edge) || in.crowdsOut(plan, edge);
    edge.isStub |= isCrowded || edge.from == edge.to || spanOf(plan, edge) > kLongestSpan;
  }
  staggerLeaves(plan);
  return plan;
}

}  // namespace opdiff
