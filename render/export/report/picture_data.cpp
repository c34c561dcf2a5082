#include "render/export/report/picture_data.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cmath>
#include <ranges>

#include "core/view/chips.h"
#include "render/scene/draw_box.h"
#include "render/scene/legend.h"
#include "render/scene/stub_routes.h"

namespace opdiff::report {
namespace {

// By Shape.
constexpr std::array kShapeWords{"node", "fold", "port", "frame", "caption", "portLabel", "chip", "inputs", "users"};
// Wide enough for any entry of a legend.
constexpr double kLegendWidth = 1000;

Json numbersOf(const Rect& rect) {
  return array({whole(rect.x), whole(rect.y), whole(rect.width), whole(rect.height)});
}

// The box that draws or folds a node.
using Holders = Sided<absl::flat_hash_map<NodeId, BoxId>>;

Holders holdersOf(const View& view) {
  Holders holders;
  for (auto id = static_cast<BoxId>(view.boxes.size()); id-- > 0;) {
    const ViewBox& box = view.boxes[id];
    if (box.fold != kNone && box.isOpen) continue;
    for (const NodePair& pair : box.fold == kNone ? std::span(&box.nodes, 1) : view.folds[box.fold].members) {
      for (const Side side : kSides) {
        if (pair[side] != kNone) holders[side][pair[side]] = id;
      }
    }
  }
  return holders;
}

// A node inside a chip's chain goes with that chip, and a chip that is not drawn with the fold that uses it.
BoxId holderOf(const View& view, const Holders& holders, NodeRef ref) {
  for (const NodeId id : chainFrom(view.viewed.module(ref.side), ref.node)) {
    if (const auto found = holders[ref.side].find(id); found != holders[ref.side].end()) {
      const BoxKind kind = view.boxes[found->second].kind;
      return goesWithBox(view.viewed.module(ref.side), ref.node, kind == BoxKind::kChip) || kind == BoxKind::kFold
                 ? found->second
                 : kNone;
    }
  }
  return kNone;
}

Json foldOf(const View& view, const ViewBox& box, const DetailsWriter& details) {
  if (box.fold == kNone) return {};
  const Fold& fold = view.folds[box.fold];
  return object({{"title", text(fold.title)},
                 {"nodes", array(box.isOpen ? Sided<std::int32_t>{} : box.holds, number)},
                 {"page", details.jsonOf(details.pages().foldPage(fold, box))}});
}

// What is named from afar, the most telling first, with the room that it takes. A scope's title may tell of other nodes
// than the drawn ones.
Json farTitlesFor(const Scene& scene, const Pane& pane, bool hasScopes) {
  std::vector<Json> titles;
  const auto add = [&](const std::string& title, Point at, Point size) {
    titles.push_back(array({text(title), whole(at.x), whole(at.y), whole(size.x), whole(size.y)}));
  };
  for (const std::uint32_t index : pane.titledBoxes) {
    const SceneBox& box = pane.boxes[index];
    const bool isFrame = box.appearance.shape == Shape::kFrame;
    add(box.appearance.lines.front().text, {box.rect.centre().x, isFrame ? box.rect.y : box.rect.centre().y},
        {box.rect.width, box.rect.height});
  }
  for (const SceneScope& scope : scene.scopes) {
    if (hasScopes && (scope.sides & pane.sides) != 0 && !scope.anchors.empty())
      add(scope.title, scope.anchors[scope.anchors.size() / 2], scope.size);
  }
  return array(titles);
}

}  // namespace

Json TextPool::indexOf(std::string markup) {
  const auto [found, isNew] = indices_.try_emplace(std::move(markup), std::ssize(texts_));
  if (isNew) texts_.push_back(&found->first);
  return number(found->second);
}

Json TextPool::json() const {
  return array(texts_, [](const std::string* any) { return scalar(*any); });
}

std::vector<std::vector<NodeRef>> heldByBoxes(const View& view, const std::set<std::string, std::less<>>& hiddenOps) {
  const Holders holders = holdersOf(view);
  std::vector<std::vector<NodeRef>> held(view.boxes.size());
  for (const Side side : kSides) {
    std::set<GraphId> drawnGraphs;
    for (const Level& level : view.levels) drawnGraphs.insert(level.graphs[side]);
    drawnGraphs.erase(kNone);
    for (const GraphId graph : drawnGraphs) {
      for (const NodeId node : view.viewed.module(side).graph(graph).nodes) {
        const bool isHidden = hiddenOps.contains(view.viewed.node({side, node}).op.view());
        const BoxId id = isHidden && !holders[side].contains(node) ? kNone : holderOf(view, holders, {side, node});
        if (id != kNone) held[id].push_back({side, node});
      }
    }
  }
  return held;
}

Json captionFor(const Scene& scene, const Pane& pane) {
  const PaneCaption caption = captionOf(scene, pane);
  return array({text(caption.role), text(caption.file), text(caption.graph), text(caption.scope)});
}

PictureWriter::PictureWriter(const ReportNodes& nodes, const DetailsWriter& details, SchemeCanvas& canvas,
                             const ExportOptions& options)
    : nodes_(nodes),
      details_(details),
      canvas_(canvas),
      showsPorts_(options.drawing.showsPorts),
      hiddenOps_(options.view.hiddenOps) {}

Json PictureWriter::legendFor(const Scene& scene) {
  return array(legendOf(scene, showsPorts_), [&](const LegendEntry& entry) {
    const auto draw = [&](const Theme& theme, Canvas& canvas) {
      drawLegend({&entry, 1}, kLegendWidth, theme, &canvas);
    };
    return legendEntries_.indexOf(canvas_.markupOf({1, 0}, draw));
  });
}

Json PictureWriter::pictureOf(const Scene& scene) {
  const View& view = scene.view;
  const std::vector<std::vector<NodeRef>> held = heldByBoxes(view, hiddenOps_);
  const auto box = [&](const ViewBox& any) { return boxOf(view, any, held[&any - view.boxes.data()]); };
  return pictureWith(scene, array(view.boxes, box));
}

Json PictureWriter::mapOf(const Scene& scene) {
  const auto box = [&](const ViewBox& any) {
    const Fold* fold = any.fold == kNone ? nullptr : &scene.view.folds[any.fold];
    const bool isPart = fold != nullptr && fold->part != kNone;
    const NodePair& first = fold != nullptr ? fold->members.front() : any.nodes;
    const auto node = [&](Side side) { return nodes_.numberIfHeld({side, first[side]}); };
    return object({{"nodes", array(kSides, node)}, {"part", isPart ? number(fold->part) : Json()}});
  };
  return pictureWith(scene, array(scene.view.boxes, box));
}

Json PictureWriter::pictureWith(const Scene& scene, const Json& boxes) {
  TextPool marks;
  const Json panes = array(scene.panes, [&](const Pane& pane) { return paneOf(scene, pane, marks); });
  return object({{"width", whole(scene.width)},
                 {"height", whole(scene.height)},
                 {"notes", array(scene.notes, text)},
                 {"legend", legendFor(scene)},
                 {"boxes", boxes},
                 {"panes", panes},
                 {"marks", marks.json()}});
}

Json PictureWriter::paneOf(const Scene& scene, const Pane& pane, TextPool& marks) {
  std::optional<Obstacles> obstacles;
  std::vector<Json> obstaclesByLevel(scene.view.levels.size());
  const auto stubOf = [&](ViewEdgeId id) {
    if (!obstacles) obstacles.emplace(scene, pane);
    const ViewEdge& viewEdge = scene.view.edges[id];
    const std::uint32_t level = scene.view.levelOf(viewEdge);
    if (obstaclesByLevel[level].empty()) obstaclesByLevel[level] = array(obstacles->inLevel(level), numbersOf);
    const auto point = [](Point any) { return array({whole(any.x), whole(any.y)}); };
    return object({{"ends", array(obstacles->endsOf(scene, pane, id), point)},
                   {"level", number(level)},
                   {"isControl", viewEdge.control ? boolean(true) : Json()}});
  };
  const Json edges = array(pane.edges, [&](const SceneEdge& edge) {
    return object({{"from", number(scene.view.edges[edge.id].from)},
                   {"to", number(scene.view.edges[edge.id].to)},
                   {"colorRole", number(static_cast<int>(edge.colorRole))},
                   {"line", scene.isStub(edge.id) ? Json() : lineOf(scene, pane, edge, marks)},
                   {"stub", scene.isStub(edge.id) ? stubOf(edge.id) : Json()}});
  });
  const auto shape = [&](const SceneBox& box) {
    return box.appearance.shape == Shape::kPortLabel && !showsPorts_ ? Json() : shapeOf(box, marks);
  };
  const auto orNone = [](const Json& level) { return level.empty() ? array({}) : level; };
  return object({{"caption", captionFor(scene, pane)},
                 {"shapes", array(pane.boxes, shape)},
                 {"edges", edges},
                 {"titles", farTitlesFor(scene, pane, !nodes_.isExcerpt())},
                 {"obstacles", array(obstaclesByLevel, orNone)}});
}

Json PictureWriter::shapeOf(const SceneBox& box, TextPool& marks) {
  const Rect& rect = box.rect;
  const auto draw = [&](const Theme& theme, Canvas& canvas) { drawBox(box, true, theme, canvas); };
  return object({{"x", whole(rect.x)},
                 {"y", whole(rect.y)},
                 {"width", whole(rect.width)},
                 {"height", whole(rect.height)},
                 {"radius", whole(cornerRadiusOf(box))},
                 {"kind", text(kShapeWords[static_cast<int>(box.appearance.shape)])},
                 {"colorRole", number(static_cast<int>(box.appearance.colorRole))},
                 {"box", number(box.box)},
                 {"mark", marks.indexOf(canvas_.markupOf({-std::round(rect.x), -std::round(rect.y)}, draw))}});
}

Json PictureWriter::badgeOf(std::string_view label, TextPool& marks) {
  if (label.empty() || !showsPorts_) return {};
  return marks.indexOf(canvas_.markupOf({}, [&](const Theme& theme, Canvas& canvas) {
    drawBadge(label, {}, theme[ColorRole::kSame].strong, theme, canvas);
  }));
}

Json PictureWriter::lineOf(const Scene& scene, const Pane& pane, const SceneEdge& edge, TextPool& marks) {
  const Rect bounds = boundsOf(scene.routes[edge.id]);
  const auto draw = [&](const Theme& theme, Canvas& canvas) {
    drawEdge(scene, pane, edge, {theme, showsPorts_}, canvas);
  };
  return object({{"x", whole(bounds.x)},
                 {"y", whole(bounds.y)},
                 {"width", whole(bounds.width)},
                 {"height", whole(bounds.height)},
                 {"mark", marks.indexOf(canvas_.markupOf({-std::round(bounds.x), -std::round(bounds.y)}, draw))}});
}

Json PictureWriter::boxOf(const View& view, const ViewBox& box, std::span<const NodeRef> held) const {
  const auto own = [&](Side side) { return nodes_.numberIfHeld(nodes_.nodeOf(box, side)); };
  const auto other = [&](NodeRef ref) {
    return nodes_.nodeOf(box, ref.side) == ref ? Json() : nodes_.numberIfHeld(ref);
  };
  return object({{"nodes", array(kSides, own)},
                 {"holds", arrayUnlessEmpty(held, other)},
                 {"fold", foldOf(view, box, details_)},
                 {"isDead", box.isDead ? boolean(true) : Json()}});
}

}  // namespace opdiff::report
