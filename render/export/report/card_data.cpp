#include "render/export/report/card_data.h"

#include <algorithm>
#include <ranges>

#include "core/base/grouped.h"
#include "core/view/label.h"
#include "render/scene/level_scene.h"

namespace opdiff::report {
namespace {

constexpr double kNarrowestCard = 120;
constexpr double kChipPitch = kChipHeight + 2;

BoxId cardHostOf(const View& view, BoxId box) { return view.boxes[box].host == kNone ? box : view.boxes[box].host; }

// By the host at one of their ends.
Grouped<ViewEdgeId> edgesByCard(const View& view, BoxId ViewEdge::* end) {
  std::vector<Grouped<ViewEdgeId>::Keyed> keyed;
  for (ViewEdgeId id = 0; id < view.edges.size(); ++id) {
    const ViewEdge& edge = view.edges[id];
    if (cardHostOf(view, edge.from) != cardHostOf(view, edge.to)) keyed.emplace_back(cardHostOf(view, edge.*end), id);
  }
  return {view.boxes.size(), keyed};
}

void keepIfNew(const SceneBox& box, std::vector<SceneBox>& samples) {
  const auto kindOf = [](const SceneBox& any) {
    return std::pair(any.appearance.colorRole, any.appearance.memory.empty());
  };
  if (std::ranges::find(samples, kindOf(box), kindOf) == samples.end()) samples.push_back(box);
}

}  // namespace

CardWriter::CardWriter(const ReportNodes& nodes, PictureWriter& pictures, const Scene& first,
                       std::function<void(const Json&, std::int64_t)> use)
    : nodes_(nodes), pictures_(pictures), use_(std::move(use)) {
  for (const Pane& pane : first.panes) panes_.push_back(pane.sides);
  for (const Side side : kSides) {
    if (nodes.viewed().modules[side]) cards_[side].assign(nodes.viewed().module(side).nodes().size(), -1);
  }
}

Json CardWriter::add(View graph) {
  Scene unplaced{std::move(graph)};
  for (const SideMask sides : panes_) unplaced.panes.push_back({.sides = sides});
  const View& view = unplaced.view;
  const std::vector<std::vector<NodeRef>> held = heldByBoxes(view, {});
  const Grouped<ViewEdgeId> inputs = edgesByCard(view, &ViewEdge::to);
  const Grouped<ViewEdgeId> users = edgesByCard(view, &ViewEdge::from);
  const auto enter = [&](NodeRef ref) {
    if (ref.node != kNone && cards_[ref.side][ref.node] < 0)
      cards_[ref.side][ref.node] = blocks_ * kCardsPerBlock + std::ssize(written_);
  };
  const auto boxOf = [&](BoxId id) {
    for (const Side side : kSides) enter({side, view.boxes[id].nodes[side]});
    std::ranges::for_each(held[id], enter);
    return pictures_.boxOf(view, view.boxes[id], held[id]);
  };
  for (BoxId host = 0, end = 1; host < view.boxes.size(); host = end++) {
    while (end < view.boxes.size() && view.boxes[end].host == host) ++end;
    const Face face = faceOf(unplaced, host, end);
    Json card =
        object({{"width", whole(face.size.x)},
                {"height", whole(face.size.y)},
                {"margin", whole(face.margin)},
                {"boxes", array(std::views::iota(host, end), boxOf)},
                {"shapes", face.shapes},
                {"inputs", array(inputs[host], [&](ViewEdgeId id) { return edgeOf(view, view.edges[id], true); })},
                {"users", array(users[host], [&](ViewEdgeId id) { return edgeOf(view, view.edges[id], false); })}});
    written_.push_back(std::move(card));
    if (std::ssize(written_) == kCardsPerBlock) finish();
  }
  const auto caption = [&](const Pane& pane) { return captionFor(unplaced, pane); };
  return object({{"captions", array(unplaced.panes, caption)}, {"legend", pictures_.legendFor(unplaced)}});
}

void CardWriter::finish() {
  if (written_.empty()) return;
  use_(object({{"cards", array(written_)}, {"marks", marks_.json()}}), blocks_++);
  written_.clear();
  marks_ = {};
}

CardWriter::Face CardWriter::faceOf(Scene& unplaced, BoxId host, BoxId end) {
  const View& view = unplaced.view;
  Face face{.size = {view.boxes[host].kind == BoxKind::kPort ? 0 : kNarrowestCard, 0}};
  std::vector<std::vector<SceneBox>> drawn(panes_.size());
  for (std::size_t pane = 0; pane < panes_.size(); ++pane) {
    for (BoxId id = host; id < end; ++id) {
      if ((view.boxes[id].sides & panes_[pane]) == 0) continue;
      drawn[pane].push_back({.box = id - host, .appearance = appearanceOf(view, view.boxes[id], panes_[pane])});
      keepIfNew(drawn[pane].back(), unplaced.panes[pane].boxes);
    }
    if (drawn[pane].empty()) continue;
    // It has one size in all panes.
    const BoxAppearance& own = drawn[pane].front().appearance;
    const double chips = kChipPitch * static_cast<double>(drawn[pane].size() - 1);
    face.size = {std::max(face.size.x, 1.0 * widthOf(own)), std::max({face.size.y, 1.0 * heightOf(own), chips})};
  }
  std::vector<Json> shapes;
  for (std::vector<SceneBox>& boxes : drawn) {
    double top = (face.size.y - kChipPitch * (static_cast<double>(boxes.size()) - 2) - kChipHeight) / 2;
    for (SceneBox& box : boxes) {
      box.rect = {0, 0, face.size.x, face.size.y};
      if (box.box == 0) continue;
      box.rect = {face.size.x + kTieLength, std::exchange(top, top + kChipPitch), 1.0 * widthOf(box.appearance),
                  kChipHeight};
      face.margin = std::max(face.margin, kTieLength + box.rect.width);
    }
    shapes.push_back(array(boxes, [&](const SceneBox& box) { return pictures_.shapeOf(box, marks_); }));
  }
  if (shapes.front() == shapes.back()) shapes.resize(1);
  face.shapes = array(shapes);
  return face;
}

Json CardWriter::edgeOf(const View& view, const ViewEdge& edge, bool isInput) {
  const auto role = [&](SideMask pane) {
    return number((sidesOf(edge.pair) & pane) == 0 ? -1 : static_cast<int>(colorRoleOfEdge(view, edge, pane)));
  };
  const std::string port = isInput ? portLabelOf(view, edge, latestSide(sidesOf(edge.pair))) : "";
  const ViewBox& far = view.boxes[cardHostOf(view, isInput ? edge.from : edge.to)];
  return object({{"node", nodes_.numberOf(latestOf(far.nodes))},
                 {"roles", array(panes_, role)},
                 {"isControl", edge.control ? boolean(true) : Json()},
                 {"badge", pictures_.badgeOf(port, marks_)}});
}

}  // namespace opdiff::report
