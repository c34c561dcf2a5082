#include "render/scene/level_scene.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/view/label.h"

namespace opdiff {
namespace {

constexpr int kNarrowestNode = 120;
// Few distinct widths line boxes up, and let repeated layers share one answer from Graphviz.
constexpr int kWidthStep = 20;
constexpr int kRoomPerEdge = 16;
constexpr int kMarginPitch = kChipHeight + 2;
constexpr int kFrameInset = 14;

int roundedUp(double size, int step) { return step * static_cast<int>(std::ceil(size / step)); }

// The stubs at one end of a box, in one pane.
struct Stubs {
  std::vector<BoxId> farEnds;
  std::string port;
  Look look = Look::kSame;
  bool areAllControl = true;
};

class LevelSceneBuilder {
 public:
  LevelSceneBuilder(const View& view, std::uint32_t level, std::span<const SideMask> panes,
                    std::span<const LevelScene> built)
      : view_(view), level_(view.levels[level]), panes_(panes), built_(built), scene_{} {
    scene_.boxes.resize(panes.size());
    for (std::uint32_t callee = level + 1; callee < view.levels.size(); ++callee) {
      if (view.boxes[view.levels[callee].parent].level == level)
        calleesOf_[view.levels[callee].parent].push_back(callee);
    }
  }

  absl::StatusOr<LevelScene> build(LayoutJob& job) && {
    plan();
    for (std::vector<SceneBox>& boxes : scene_.boxes) boxes.reserve(level_.endBox - level_.firstBox);
    std::vector<BoxSize> sizes;
    sizes.reserve(solid_.size());
    for (const BoxId box : solid_) sizes.push_back(compose(box));
    OPDIFF_ASSIGN_OR_RETURN(Geometry geometry, layOut(plan_, sizes, job));

    const auto cornerOf = [&](BoxId box) { return geometry.corners[vertexOf(box)]; };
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
  // A chip has its host's.
  std::uint32_t vertexOf(BoxId box) const { return vertexOf_[box - level_.firstBox]; }

  PaneMask panesOf(SideMask sides) const {
    PaneMask mask = 0;
    for (std::size_t pane = 0; pane < panes_.size(); ++pane) mask |= (panes_[pane] & sides) != 0 ? 1 << pane : 0;
    return mask;
  }

  void plan() {
    std::vector<PaneMask> boxes;
    for (BoxId box = level_.firstBox; box < level_.endBox; ++box) {
      if (view_.boxes[box].kind != BoxKind::kChip) {
        solid_.push_back(box);
        boxes.push_back(panesOf(view_.boxes[box].sides));
      }
      vertexOf_.push_back(static_cast<std::uint32_t>(solid_.size() - 1));
    }
    std::vector<PlanEdge> edges;
    std::vector<Grouped<std::uint32_t>::Keyed> ends;
    for (LinkId id = level_.firstLink; id < level_.endLink; ++id) {
      const Link& link = view_.links[id];
      const bool hasLabel = !portLabelOf(view_, link, latestSide(sidesOf(link.edges))).empty();
      ends.emplace_back(2 * vertexOf(link.to), edges.size());
      ends.emplace_back(2 * vertexOf(link.from) + 1, edges.size());
      edges.push_back({vertexOf(link.from), vertexOf(link.to), panesOf(sidesOf(link.edges)), link.firmness, hasLabel,
                       link.isMinor});
    }
    edgesAtEnd_ = Grouped<std::uint32_t>(2 * solid_.size(), ends);
    if (view_.focus >= level_.firstBox && view_.focus < level_.endBox) {
      // What it is joined to is the point of the picture.
      for (const bool isOutput : {false, true}) {
        const std::span<const std::uint32_t> own = edgesAt(view_.focus, isOutput);
        for (const std::uint32_t edge : own) edges[edge].isFavoured = own.size() <= kMostEdgesEachWay;
      }
    }
    plan_ = makePlan(std::move(boxes), std::move(edges));
  }

  std::span<const std::uint32_t> edgesAt(BoxId box, bool isOutput) const {
    return edgesAtEnd_[2 * vertexOf(box) + (isOutput ? 1 : 0)];
  }

  Stubs stubsAt(BoxId box, bool isOutput, SideMask pane) const {
    Stubs stubs;
    for (const std::uint32_t edge : edgesAt(box, isOutput)) {
      const Link& link = view_.links[level_.firstLink + edge];
      const SideMask shown = sidesOf(link.edges) & pane;
      if (!plan_.edges[edge].isStub || shown == 0) continue;
      stubs.farEnds.push_back(isOutput ? link.to : link.from);
      stubs.port = portLabelOf(view_, link, latestSide(shown));
      stubs.look = std::max(stubs.look, lookOfLink(view_, link, pane));
      stubs.areAllControl &= link.control;
    }
    if (stubs.farEnds.size() > 1) stubs.port.clear();
    std::ranges::sort(stubs.farEnds);
    stubs.farEnds.erase(std::unique(stubs.farEnds.begin(), stubs.farEnds.end()), stubs.farEnds.end());
    return stubs;
  }

  void addTag(BoxId box, bool isOutput, std::size_t pane) {
    const Stubs stubs = stubsAt(box, isOutput, panes_[pane]);
    if (stubs.farEnds.empty()) return;
    const Box& far = view_.boxes[stubs.farEnds.front()];
    const auto isFold = [&](BoxId end) { return view_.boxes[end].kind == BoxKind::kFold; };
    const bool reachesFolds = std::ranges::all_of(stubs.farEnds, isFold);
    const char* noun = reachesFolds ? "fold" : std::ranges::any_of(stubs.farEnds, isFold) ? "place" : "node";
    std::string text = stubs.farEnds.size() > 1 || reachesFolds
                           ? counted(std::ssize(stubs.farEnds), noun)
                           : shortNameOf(view_, far, latestSide(far.sides & panes_[pane]));
    std::string lead = isOutput ? "to " : "from ";
    if (!stubs.port.empty() && isOutput) lead = "port " + stubs.port + " to ";
    if (!stubs.port.empty() && !isOutput) text += ":" + stubs.port;
    scene_.boxes[pane].push_back(
        {{},
         box,
         stubs.look,
         stubs.areAllControl,
         plainFace(isOutput ? Shape::kOutputTag : Shape::kInputTag, Look::kSame, lead, std::move(text))});
  }

  void addMargin(BoxId host, std::size_t pane) {
    addTag(host, false, pane);
    for (BoxId id = host + 1; id < level_.endBox && view_.boxes[id].host == host; ++id) {
      const Box& chip = view_.boxes[id];
      if ((chip.sides & panes_[pane]) == 0) continue;
      const SideMask rewired = chip.rewiredSides & panes_[pane];
      const bool isMarked =
          rewired != 0 && chip.status == NodeStatus::kSame && view_.boxes[host].status == NodeStatus::kChanged;
      scene_.boxes[pane].push_back({{},
                                    id,
                                    isMarked ? changedLook(latestSide(rewired)) : Look::kSame,
                                    false,
                                    faceOf(view_, chip, panes_[pane])});
    }
    addTag(host, true, pane);
  }

  int widthForEdges(BoxId box) const {
    const auto drawnAt = [&](bool isOutput) {
      return std::ranges::count_if(edgesAt(box, isOutput),
                                   [&](std::uint32_t edge) { return !plan_.edges[edge].isStub; });
    };
    return kRoomPerEdge * static_cast<int>(std::max(drawnAt(false), drawnAt(true)));
  }

  // Sets the callees side by side under the frame's own text, each below its name, and grows the frame round them.
  void addCallees(BoxId frame, BoxSize& size) {
    double left = kFrameInset;
    const int top = size.height + kChipHeight;
    for (const std::uint32_t callee : calleesOf_.at(frame)) {
      const Level& level = view_.levels[callee];
      double width = built_[callee].width;
      for (std::size_t pane = 0; pane < panes_.size(); ++pane) {
        const SideMask shown = sidesOf(level.graphs) & panes_[pane];
        if (shown == 0) continue;
        const Side side = latestSide(shown);
        Face face =
            plainFace(Shape::kCaption, Look::kQuiet, printable(shortened(level.role.view(), 40)) + ": ",
                      printable(shortened(view_.subject.module(side).graph(level.graphs[side]).name.view(), 200)));
        const Rect rect{left, 1.0 * top - kChipHeight, 1.0 * widthOf(face), kChipHeight};
        width = std::max(width, rect.width);
        scene_.boxes[pane].push_back({.rect = rect, .box = frame, .face = std::move(face)});
      }
      scene_.callees.emplace_back(callee, Point{left, top + 4.0});
      size.height = std::max(size.height, roundedUp(top + 4 + built_[callee].height + kFrameInset, 2));
      size.width = std::max(size.width, roundedUp(left + width + kFrameInset, kWidthStep));
      left += width + 2 * kFrameInset;
    }
  }

  // Adds a box with its margin to the panes, relative to its own corner. It has one size in all of them.
  BoxSize compose(BoxId id) {
    const Box& box = view_.boxes[id];
    const bool isPort = box.kind == BoxKind::kPort;
    BoxSize size{isPort ? 0 : std::max(kNarrowestNode, widthForEdges(id))};
    std::array<std::pair<std::size_t, std::size_t>, 2> ranges{};
    for (std::size_t pane = 0; pane < panes_.size(); ++pane) {
      if ((box.sides & panes_[pane]) == 0) continue;
      std::vector<SceneBox>& boxes = scene_.boxes[pane];
      const std::size_t own = boxes.size();
      boxes.push_back({.box = id, .face = faceOf(view_, box, panes_[pane])});
      addMargin(id, pane);
      ranges[pane] = {own, boxes.size()};
      size.width = std::max(size.width, widthOf(boxes[own].face));
      size.height =
          std::max({size.height, heightOf(boxes[own].face), kMarginPitch * static_cast<int>(boxes.size() - own - 1)});
      for (SceneBox& item : std::span(boxes).subspan(own + 1)) {
        item.rect.width = widthOf(item.face);
        size.marginWidth = std::max(size.marginWidth, roundedUp(kTieLength + item.rect.width, 2 * kWidthStep));
      }
    }
    if (!isPort) size.width = roundedUp(size.width, kWidthStep);
    const int headHeight = size.height;
    if (box.isOpen) addCallees(id, size);

    for (std::size_t pane = 0; pane < panes_.size(); ++pane) {
      const auto [own, end] = ranges[pane];
      if (own == end) continue;
      scene_.boxes[pane][own].rect = {0, 0, 1.0 * size.width, 1.0 * size.height};
      double top = (headHeight - kMarginPitch * static_cast<int>(end - own - 1) + kMarginPitch - kChipHeight) / 2.0;
      for (std::size_t item = own + 1; item < end; ++item, top += kMarginPitch) {
        Rect& rect = scene_.boxes[pane][item].rect;
        rect = {1.0 * size.width + kTieLength, top, rect.width, kChipHeight};
      }
    }
    return size;
  }

  const View& view_;
  const Level& level_;
  std::span<const SideMask> panes_;
  std::span<const LevelScene> built_;
  LevelScene scene_;
  absl::flat_hash_map<BoxId, std::vector<std::uint32_t>> calleesOf_;
  // The boxes that have a place of their own are the plan's vertices.
  std::vector<BoxId> solid_;
  std::vector<std::uint32_t> vertexOf_;
  Grouped<std::uint32_t> edgesAtEnd_;
  Plan plan_;
};

}  // namespace

absl::StatusOr<LevelScene> buildLevelScene(const View& view, std::uint32_t level, std::span<const SideMask> panes,
                                           std::span<const LevelScene> built, LayoutJob& job) {
  return LevelSceneBuilder(view, level, panes, built).build(job);
}

Look lookOfLink(const View& view, const Link& link, SideMask pane) {
  const SideMask changed = link.changedSides & pane;
  if (changed == 0) return Look::kSame;
  const Side side = latestSide(changed);
  // The edges of a removed or added node go with it. Any other edge marks its user as rewired.
  const NodeStatus alone = side == kBefore ? NodeStatus::kRemoved : NodeStatus::kAdded;
  if (view.boxes[link.from].status != alone && view.boxes[link.to].status != alone) return changedLook(side);
  return side == kBefore ? Look::kRemoved : Look::kAdded;
}

}  // namespace opdiff
