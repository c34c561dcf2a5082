#include "render/scene/level_plan.h"

#include <algorithm>
#include <numeric>

#include "core/view/label.h"
#include "render/scene/stub_routes.h"

namespace opdiff {
namespace {

constexpr int kGateMargin = 36;
constexpr int kGateRoomPerEdge = 20;

}  // namespace

LevelPlan::LevelPlan(const View& view, std::uint32_t level, std::span<const SideMask> panes, const Lodging& lodging)
    : view_(view),
      index_(level),
      level_(view.levels[level]),
      panes_(panes),
      lodging_(lodging),
      isSmall_(isSmallPicture(view)) {
  addVertices();
  listEdges();
  std::vector<PlanEdge> edges;
  for (const ViewEdgeId id : edges_) {
    if (isHere(view.edges[id].from) && isHere(view.edges[id].to)) edges.push_back(planEdgeOf(id));
  }
  favourFocus(edges);
  plan_ = makePlan(std::move(plan_.boxes), std::move(edges));
  // Its part inside the frame has been drawn already.
  for (ViewEdgeId id = level_.firstEdge; id < level_.endEdge; ++id) {
    if (lodging.lodgeOf(view.edges[id].from) != lodging.lodgeOf(view.edges[id].to))
      edge(id).isStub = planEdgeOf(id).isStub;
  }
  addGates();
}

std::uint32_t LevelPlan::placeOf(BoxId box) const {
  if (view_.boxes[box].level == index_) return box - level_.firstBox;
  const std::span<const BoxId> lodgers = lodging_.lodgersOf(index_);
  return level_.endBox - level_.firstBox +
         static_cast<std::uint32_t>(std::ranges::lower_bound(lodgers, box) - lodgers.begin());
}

std::uint32_t LevelPlan::indexOf(ViewEdgeId edge) const {
  return edge >= level_.firstEdge && edge < level_.endEdge ? edge - level_.firstEdge : indices_.at(edge);
}

PaneMask LevelPlan::panesOf(SideMask sides) const {
  PaneMask mask = 0;
  for (std::size_t pane = 0; pane < panes_.size(); ++pane) mask |= (panes_[pane] & sides) != 0 ? 1 << pane : 0;
  return mask;
}

void LevelPlan::addVertices() {
  std::vector<BoxId> boxes(level_.endBox - level_.firstBox);
  std::iota(boxes.begin(), boxes.end(), level_.firstBox);
  std::ranges::copy(lodging_.lodgersOf(index_), std::back_inserter(boxes));
  const auto ownerOf = [&](BoxId box) {
    const std::uint32_t lodge = lodging_.lodgeOf(box);
    if (lodge != kNone && lodge != index_) return view_.levels[lodge].parent;
    const BoxId host = view_.boxes[box].host != kNone ? view_.boxes[box].host : box;
    return lodge != kNone && lodging_.twinOf(host) != kNone ? lodging_.twinOf(host) : host;
  };
  vertexOf_.resize(boxes.size());
  for (const BoxId box : boxes) {
    if (ownerOf(box) != box) continue;
    vertexOf_[placeOf(box)] = static_cast<std::uint32_t>(solid_.size());
    solid_.push_back(box);
  }
  plan_.boxes.resize(solid_.size());
  for (const BoxId box : boxes) {
    vertexOf_[placeOf(box)] = vertexOf(ownerOf(box));
    plan_.boxes[vertexOf(box)] |= panesOf(view_.boxes[box].sides);
  }
}

// Those that pass a gate come last.
void LevelPlan::listEdges() {
  edges_.resize(level_.endEdge - level_.firstEdge);
  std::iota(edges_.begin(), edges_.end(), level_.firstEdge);
  if (!lodging_.lodgersOf(index_).empty()) {
    const Level& around = view_.levels[view_.boxes[level_.parent].level];
    for (const int endsHere : {2, 1}) {
      for (ViewEdgeId id = around.firstEdge; id < around.endEdge; ++id) {
        if ((isHere(view_.edges[id].from) ? 1 : 0) + (isHere(view_.edges[id].to) ? 1 : 0) != endsHere) continue;
        indices_.emplace(id, edges_.size());
        edges_.push_back(id);
      }
    }
  }
  std::vector<Grouped<ViewEdgeId>::Keyed> ends;
  for (const ViewEdgeId id : edges_) {
    if (isHere(view_.edges[id].to)) ends.emplace_back(endOf(view_.edges[id].to, false), id);
    if (isHere(view_.edges[id].from)) ends.emplace_back(endOf(view_.edges[id].from, true), id);
  }
  edgesAtEnd_ = Grouped<ViewEdgeId>(2 * vertexOf_.size(), ends);
}

// An end that is not here is left for a gate.
PlanEdge LevelPlan::planEdgeOf(ViewEdgeId id) const {
  const ViewEdge& edge = view_.edges[id];
  const std::uint32_t lodge = lodging_.lodgeOf(edge.from);
  const bool startsHere = lodge == kNone ? isHere(edge.from) : lodge == index_;
  const bool liesInFrame = lodge != kNone && lodge != index_ && lodge == lodging_.lodgeOf(edge.to);
  return {.from = isHere(edge.from) ? vertexOf(edge.from) : kNone,
          .to = isHere(edge.to) ? vertexOf(edge.to) : kNone,
          .panes = panesOf(sidesOf(edge.pair)),
          .priority = edge.priority,
          .isControl = edge.control,
          .hasLabel = startsHere && !portLabelOf(view_, edge, latestSide(sidesOf(edge.pair))).empty(),
          .isStub = liesInFrame || (edge.isMinor && (!isSmall_ || touchesChip(view_, edge))),
          .isFavoured = isSmall_,
          .port = startsHere ? edge.port : 0};
}

// What it is joined to is the point of the picture.
void LevelPlan::favourFocus(std::vector<PlanEdge>& edges) const {
  if (view_.focus < level_.firstBox || view_.focus >= level_.endBox) return;
  for (const bool isOutput : {false, true}) {
    const std::span<const ViewEdgeId> own = edgesAt(view_.focus, isOutput);
    const auto data = std::ranges::count_if(own, [&](ViewEdgeId id) { return !view_.edges[id].control; });
    for (const ViewEdgeId id : own) {
      const auto rivals = view_.edges[id].control ? std::ssize(own) : data;
      edges[indexOf(id)].isFavoured |= std::cmp_less_equal(rivals, kMostEdgesEachWay);
    }
  }
}

void LevelPlan::addGates() {
  if (plan_.edges.size() == edges_.size()) return;
  const auto [top, bottom] = std::ranges::minmax(plan_.ranks);
  // The way in, and the way out.
  std::array<std::uint32_t, 2> gates{kNone, kNone};
  while (plan_.edges.size() < edges_.size()) {
    PlanEdge& edge = plan_.edges.emplace_back(planEdgeOf(edges_[plan_.edges.size()]));
    const bool leaves = edge.to == kNone;
    std::uint32_t& outside = leaves ? edge.to : edge.from;
    if (edge.isStub) {
      outside = leaves ? edge.from : edge.to;
      continue;
    }
    std::uint32_t& gate = gates[leaves ? 1 : 0];
    if (gate == kNone) {
      gate = static_cast<std::uint32_t>(plan_.boxes.size());
      plan_.boxes.push_back(edge.panes);
      plan_.ranks.push_back(leaves ? bottom + 1 : top - 1);
      gates_.push_back({kGateMargin});
    }
    gates_[gate - solid_.size()].width += kGateRoomPerEdge;
    outside = gate;
  }
}

}  // namespace opdiff
