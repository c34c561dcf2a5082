#include "render/scene/level_scene.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/view/label.h"
#include "render/layout/columns.h"
#include "render/scene/draw_box.h"
#include "render/scene/edge_shapes.h"
#include "render/scene/level_plan.h"
#include "render/scene/port_row.h"
#include "render/scene/stub_routes.h"

namespace opdiff {
namespace {

constexpr int kNarrowestNode = 120;
// Few distinct widths line boxes up, and let repeated layers share one answer from Graphviz.
constexpr int kWidthStep = 20;
constexpr int kRoomPerEdge = 16;
constexpr int kMarginPitch = kChipHeight + 2;
// What a slide, or a window of 1280 × 720, has left for a map's panes.
constexpr Point kRoomForMap{1280, 560};
// A frame that is split in two costs more than a little shrinking does.
constexpr double kTallestPartFrame = 600;

int roundedUp(double size, int step) { return step * static_cast<int>(std::ceil(size / step)); }

// Sets the chips and tags of one box in lines, from 0 downwards and rightwards, and returns their extent. A chip's own
// tags stand to its right, and it is as tall as they are.
Point arrangeMargin(BoxId host, std::span<SceneBox> items) {
  Point extent;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const BoxId owner = items[i].box;
    Rect& first = items[i].rect;
    first = {kTieLength, extent.y, 1.0 * widthOf(items[i].appearance), kChipHeight};
    for (double top = first.y; owner != host && i + 1 < items.size() && items[i + 1].box == owner;
         top += kMarginPitch) {
      SceneBox& tag = items[++i];
      tag.rect = {first.right() + kTieLength, top, 1.0 * widthOf(tag.appearance), kChipHeight};
      first.height = tag.rect.bottom() - first.y;
      extent.x = std::max(extent.x, tag.rect.right());
    }
    extent = {std::max(extent.x, first.right()), first.y + kMarginPitch - kChipHeight + first.height};
  }
  return extent;
}

// The stubs at one end of a box, in one pane.
struct Stubs {
  std::vector<BoxId> farEnds;
  // Of the one stub, if there are no more.
  std::string port;
  bool isBridged = false;
  ColorRole colorRole = ColorRole::kSame;
  bool areAllControl = true;
};

class LevelSceneBuilder {
 public:
  LevelSceneBuilder(const View& view, std::uint32_t level, std::span<const SideMask> panes, const Lodging& lodging,
                    std::span<const LevelScene> built)
      : view_(view),
        level_(view.levels[level]),
        panes_(panes),
        lodging_(lodging),
        built_(built),
        isSmall_(isSmallPicture(view)),
        plan_(view, level, panes, lodging),
        scene_{.edges = plan_.edges()} {
    scene_.boxes.resize(panes.size());
    scene_.portOffsets.resize(scene_.edges.size());
    for (std::uint32_t callee = level + 1; callee < view.levels.size(); ++callee) {
      if (view.boxes[view.levels[callee].parent].level == level)
        calleesOf_[view.levels[callee].parent].push_back(callee);
    }
    for (const ViewEdge& edge : view.edges) {
      if (edge.crossesFrame) noteCrossing(edge, level);
    }
  }

  absl::StatusOr<LevelScene> build(LayoutJob& job) && {
    for (std::vector<SceneBox>& boxes : scene_.boxes) boxes.reserve(plan_.solid().size());
    std::vector<BoxSize> sizes;
    sizes.reserve(plan_.plan().boxes.size());
    for (const BoxId box : plan_.solid()) sizes.push_back(compose(box));
    std::ranges::copy(plan_.gates(), std::back_inserter(sizes));
    OPDIFF_ASSIGN_OR_RETURN(Geometry geometry, place(sizes, job));

    const auto cornerOf = [&](BoxId box) { return geometry.corners[plan_.vertexOf(box)]; };
    for (std::vector<SceneBox>& boxes : scene_.boxes) {
      for (SceneBox& box : boxes) box.rect = box.rect.movedBy(cornerOf(box.box));
    }
    for (auto& [callee, origin] : scene_.callees) origin = origin + cornerOf(view_.levels[callee].parent);
    scene_.width = geometry.width;
    scene_.height = geometry.height;
    scene_.routes = std::move(geometry.routes);
    return std::move(scene_);
  }

 private:
  absl::StatusOr<Geometry> place(std::span<const BoxSize> sizes, LayoutJob& job) const {
    if (!level_.holdsParts) return layOut(plan_.plan(), sizes, job);
    const double width = kRoomForMap.x / static_cast<double>(panes_.size());
    return layOutInColumns(plan_.plan(), sizes, {width, level_.parent == kNone ? kRoomForMap.y : kTallestPartFrame});
  }

  // An end outside the frame has the edge that is drawn to its rim. One inside gets a tag.
  void noteCrossing(const ViewEdge& edge, std::uint32_t level) {
    if (level_.holdsParts) return;
    const auto [outerFrom, outerTo] = view_.siblingsAround(edge.from, edge.to);
    const auto id = static_cast<ViewEdgeId>(&edge - view_.edges.data());
    if (view_.boxes[edge.from].level == level && edge.from != outerFrom) crossings_[{edge.from, true}].push_back(id);
    if (view_.boxes[edge.to].level == level && edge.to != outerTo) crossings_[{edge.to, false}].push_back(id);
  }

  std::span<const ViewEdgeId> edgesAt(BoxId box, bool isOutput) const { return plan_.edgesAt(box, isOutput); }
  int widthStep() const { return level_.holdsParts ? 2 : kWidthStep; }
  bool isStub(ViewEdgeId edge) const { return plan_.edge(edge).isStub; }

  Stubs stubsAt(BoxId box, bool isOutput, SideMask pane) const {
    std::vector<ViewEdgeId> ids;
    std::ranges::copy_if(edgesAt(box, isOutput), std::back_inserter(ids), [&](ViewEdgeId id) { return isStub(id); });
    if (const auto found = crossings_.find({box, isOutput}); found != crossings_.end())
      std::ranges::copy(found->second, std::back_inserter(ids));
    Stubs stubs;
    for (const ViewEdgeId id : ids) {
      const ViewEdge& edge = view_.edges[id];
      const SideMask shown = sidesOf(edge.pair) & pane;
      if (shown == 0 || isSmall_) continue;
      stubs.farEnds.push_back(isOutput ? edge.to : edge.from);
      stubs.port = portLabelOf(view_, edge, latestSide(shown));
      stubs.isBridged = edge.isBridged;
      stubs.colorRole = std::max(stubs.colorRole, colorRoleOfEdge(view_, edge, pane));
      stubs.areAllControl &= edge.control;
    }
    if (stubs.farEnds.size() > 1) stubs.port.clear();
    std::ranges::sort(stubs.farEnds);
    stubs.farEnds.erase(std::unique(stubs.farEnds.begin(), stubs.farEnds.end()), stubs.farEnds.end());
    return stubs;
  }

  void addTag(BoxId box, bool isOutput, std::size_t pane) {
    const Stubs stubs = stubsAt(box, isOutput, panes_[pane]);
    if (stubs.farEnds.empty()) return;
    std::string lead = isOutput ? "to " : "from ";
    if (!stubs.port.empty() && isOutput) lead = (stubs.isBridged ? "" : "port ") + stubs.port + " to ";
    const std::string port = stubs.port.empty() || isOutput ? "" : (stubs.isBridged ? " " : ":") + stubs.port;
    scene_.boxes[pane].push_back({{},
                                  box,
                                  stubs.colorRole,
                                  stubs.areAllControl,
                                  tagAppearance(view_, isOutput ? Shape::kOutputTag : Shape::kInputTag, lead,
                                                stubs.farEnds, port, panes_[pane])});
  }

  void addMargin(BoxId host, std::size_t pane) {
    addTag(host, false, pane);
    for (BoxId id = host + 1; id < view_.boxes.size() && view_.boxes[id].host == host; ++id) {
      const ViewBox& chip = view_.boxes[id];
      if ((chip.sides & panes_[pane]) == 0) continue;
      const SideMask rewired = chip.rewiredSides & panes_[pane];
      const bool isMarked =
          rewired != 0 && chip.status == NodeStatus::kSame && view_.boxes[host].status == NodeStatus::kChanged;
      scene_.boxes[pane].push_back({{},
                                    id,
                                    isMarked ? changedColorRole(latestSide(rewired)) : ColorRole::kSame,
                                    false,
                                    appearanceOf(view_, chip, panes_[pane])});
      addTag(id, false, pane);
      addTag(id, true, pane);
    }
    addTag(host, true, pane);
  }

  int widthForEdges(BoxId box) const {
    const auto drawnAt = [&](bool isOutput) {
      return std::ranges::count_if(edgesAt(box, isOutput), [&](ViewEdgeId edge) { return !isStub(edge); });
    };
    const int forPorts = PortRow(view_, view_.boxes[box], edgesAt(box, true)).width();
    if (view_.boxes[box].kind == BoxKind::kPort) return forPorts;
    return std::max(
        {forPorts, kNarrowestNode, kRoomPerEdge * static_cast<int>(std::max(drawnAt(false), drawnAt(true)))});
  }

  // A lodger's edge meets the frame's rim in line with its part inside. `left` is the callee's, from the frame's
  // middle.
  void meetGates(std::uint32_t callee, double left) {
    const LevelScene& inside = built_[callee];
    for (std::size_t i = 0; i < inside.edges.size(); ++i) {
      const ViewEdge& edge = view_.edges[inside.edges[i]];
      const bool leaves = lodging_.lodgeOf(edge.from) == callee;
      if (leaves == (lodging_.lodgeOf(edge.to) == callee) || inside.routes[i].empty()) continue;
      PlanEdge& outside = plan_.edge(inside.edges[i]);
      const Point gate = leaves ? inside.routes[i].back() : inside.routes[i].front();
      (leaves ? outside.tailOffset : outside.headOffset) = static_cast<int>(std::round(left + gate.x));
    }
  }

  // Sets the callees side by side under the frame's own text, each below its name, and grows the frame round them.
  void addCallees(BoxId frame, BoxSize& size) {
    double left = kFrameInset;
    // A fold's title says what is in it, unless that lies in several graphs.
    const bool hasCaptions = view_.boxes[frame].kind != BoxKind::kFold || calleesOf_.at(frame).size() > 1;
    const int top = size.height + (hasCaptions ? kChipHeight : 2);
    const std::size_t first = scene_.callees.size();
    for (const std::uint32_t callee : calleesOf_.at(frame)) {
      const Level& level = view_.levels[callee];
      double width = built_[callee].width;
      for (std::size_t pane = 0; pane < panes_.size(); ++pane) {
        const SideMask shown = sidesOf(level.graphs) & panes_[pane];
        if ((shown & view_.boxes[frame].sides) == 0 || !hasCaptions) continue;
        const Side side = latestSide(shown);
        BoxAppearance appearance = captionAppearance(
            level.role.empty() ? "in " : printable(shortened(level.role.view(), 40)) + ": ",
            printable(shortened(view_.viewed.module(side).graph(level.graphs[side]).shownName().view(), 200)));
        const Rect rect{left, 1.0 * top - kChipHeight, 1.0 * widthOf(appearance), kChipHeight};
        width = std::max(width, rect.width);
        scene_.boxes[pane].push_back({.rect = rect, .box = frame, .appearance = std::move(appearance)});
      }
      scene_.callees.emplace_back(callee, Point{left, top + 4.0});
      size.height = std::max(size.height, roundedUp(top + 4 + built_[callee].height + kFrameInset, 2));
      size.width = std::max(size.width, roundedUp(left + width + kFrameInset, widthStep()));
      left += width + 2 * kFrameInset;
    }
    for (const auto& [callee, origin] : std::span(scene_.callees).subspan(first))
      meetGates(callee, origin.x - size.width / 2.0);
  }

  // A drawn edge brings its port's label with it. These are the labels of the other ports.
  void addPortLabels(BoxId id, double bottom, std::size_t pane) {
    std::vector<std::optional<SceneBox>> portLabels(view_.boxes[id].ports + 1);
    std::vector<bool> isDrawn(portLabels.size());
    for (const ViewEdgeId edgeId : edgesAt(id, true)) {
      const ViewEdge& edge = view_.edges[edgeId];
      const SideMask shown = sidesOf(edge.pair) & panes_[pane];
      if (shown == 0) continue;
      const std::vector<std::int32_t>& ranks = plan_.plan().ranks;
      if (!isStub(edgeId) && ranks[plan_.edge(edgeId).to] > ranks[plan_.vertexOf(id)]) isDrawn[edge.port] = true;
      std::string label = portLabelOf(view_, edge, latestSide(shown));
      if (!isStub(edgeId) || label.empty() || isSmall_) continue;
      const double width = badgeWidth(label);
      const Rect rect{scene_.portOffsets[plan_.indexOf(edgeId)] - width / 2, bottom + kBadgeOffset - kBadgeHeight / 2,
                      width, kBadgeHeight};
      std::optional<SceneBox>& portLabel = portLabels[edge.port];
      const ColorRole colorRole =
          std::max(portLabel ? portLabel->tieColorRole : ColorRole::kSame, colorRoleOfEdge(view_, edge, panes_[pane]));
      portLabel = {
          rect, id, colorRole, false, {.shape = Shape::kPortLabel, .lines = {{std::move(label), Font::kBadge}}}};
    }
    for (std::size_t port = 0; port < portLabels.size(); ++port) {
      if (std::optional<SceneBox>& portLabel = portLabels[port]; portLabel && !isDrawn[port])
        scene_.boxes[pane].push_back(*std::move(portLabel));
    }
  }

  void placePorts(BoxId id, BoxSize& size) {
    const PortRow ports(view_, view_.boxes[id], edgesAt(id, true));
    size.footHeight = kPortRoom;
    for (const ViewEdgeId edge : edgesAt(id, true)) {
      const int offset = ports.offsetOf(view_.edges[edge], size.width);
      scene_.portOffsets[plan_.indexOf(edge)] = offset;
      plan_.edge(edge).tailOffset = offset - size.width / 2;
    }
    for (std::size_t pane = 0; pane < panes_.size(); ++pane) addPortLabels(id, size.height, pane);
  }

  // Adds a box with its margin to the panes, relative to its own corner. It has one size in all of them, and so has its
  // twin.
  BoxSize compose(BoxId id) {
    const ViewBox& box = view_.boxes[id];
    const BoxId twin = lodging_.twinOf(id);
    const bool isPort = box.kind == BoxKind::kPort;
    BoxSize size;
    // By pane: where the box and its margin are in the list, and the margin's height.
    std::array<std::tuple<std::size_t, std::size_t, double>, 2> parts{};
    for (std::size_t pane = 0; pane < panes_.size(); ++pane) {
      const BoxId shown = (box.sides & panes_[pane]) != 0 ? id : twin;
      if (shown == kNone) continue;
      std::vector<SceneBox>& boxes = scene_.boxes[pane];
      const std::size_t own = boxes.size();
      boxes.push_back({.box = shown, .appearance = appearanceOf(view_, view_.boxes[shown], panes_[pane])});
      addMargin(shown, pane);
      const Point margin = arrangeMargin(shown, std::span(boxes).subspan(own + 1));
      parts[pane] = {own, boxes.size(), margin.y};
      size.width = std::max({size.width, widthForEdges(shown), widthOf(boxes[own].appearance)});
      size.height = std::max({size.height, heightOf(boxes[own].appearance), static_cast<int>(margin.y)});
      size.marginWidth = std::max(size.marginWidth, roundedUp(margin.x, 2 * kWidthStep));
    }
    size.width = level_.holdsParts ? widthOfParts(view_, level_) : roundedUp(size.width, isPort ? 2 : kWidthStep);
    const int headHeight = size.height;
    if (box.isOpen) addCallees(id, size);

    for (std::size_t pane = 0; pane < panes_.size(); ++pane) {
      const auto [own, end, marginHeight] = parts[pane];
      if (own == end) continue;
      scene_.boxes[pane][own].rect = {0, 0, 1.0 * size.width, 1.0 * size.height};
      const Point corner{1.0 * size.width, (headHeight - marginHeight + kMarginPitch - kChipHeight) / 2};
      for (SceneBox& item : std::span(scene_.boxes[pane]).subspan(own + 1, end - own - 1))
        item.rect = item.rect.movedBy(corner);
    }
    if (box.ports > 0) placePorts(id, size);
    if (box.ports > 0 && twin != kNone) placePorts(twin, size);
    if (view_.edgeShapes) size.footHeight += kEdgeShapeRoom;
    return size;
  }

  const View& view_;
  const Level& level_;
  std::span<const SideMask> panes_;
  const Lodging& lodging_;
  std::span<const LevelScene> built_;
  bool isSmall_;
  LevelPlan plan_;
  LevelScene scene_;
  absl::flat_hash_map<BoxId, std::vector<std::uint32_t>> calleesOf_;
  // By a box, and whether they leave it.
  absl::flat_hash_map<std::pair<BoxId, bool>, std::vector<ViewEdgeId>> crossings_;
};

}  // namespace

absl::StatusOr<LevelScene> buildLevelScene(const View& view, std::uint32_t level, std::span<const SideMask> panes,
                                           const Lodging& lodging, std::span<const LevelScene> built, LayoutJob& job) {
  return LevelSceneBuilder(view, level, panes, lodging, built).build(job);
}

ColorRole colorRoleOfEdge(const View& view, const ViewEdge& edge, SideMask pane) {
  const SideMask changed = edge.changedSides & pane;
  if (changed == 0) return ColorRole::kSame;
  const Side side = latestSide(changed);
  // The edges of a removed or added node go with it. Any other edge marks its user as rewired.
  const NodeStatus alone = side == kBefore ? NodeStatus::kRemoved : NodeStatus::kAdded;
  if (view.boxes[edge.from].status != alone && view.boxes[edge.to].status != alone) return changedColorRole(side);
  return side == kBefore ? ColorRole::kRemoved : ColorRole::kAdded;
}

}  // namespace opdiff
