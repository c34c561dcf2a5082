// What a picture shows, before it has sizes or places: the union of both sides as boxes and edges.
//
//   const View view = buildView(viewed, {.graphs = viewed.entries()});
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/ranking.h"
#include "core/view/outline/outline.h"
#include "core/view/view_options.h"
#include "core/view/viewed_modules.h"

namespace opdiff {

class BoxNames;
struct BoxColors;

using BoxId = std::uint32_t;
using ViewEdgeId = std::uint32_t;

enum class BoxKind : std::uint8_t {
  kNode,
  kChip,  // a constant or parameter beside its user
  kPort,  // a node that picks one member of a tuple
  kFold,
};

struct ViewBox {
  BoxKind kind = BoxKind::kNode;
  SideMask sides = 0;
  NodeStatus status = NodeStatus::kSame;
  // It is, or its chain starts with, a parameter that stands for a variable that changed. `status` is its own.
  bool standsForChangedVariable = false;
  // Nothing uses what it stands for.
  bool isDead = false;
  // It is a frame: a caller with its callees drawn inside, or a fold with what it holds.
  bool isOpen = false;
  // For a chip: the sides on which its edge to the host is not the same.
  SideMask rewiredSides = 0;
  // For a chip: the last node of its chain. None for a fold.
  NodePair nodes{kNone, kNone};
  // How many written nodes it stands for. A chip that is repeated holds its nodes once.
  Sided<std::int32_t> holds{};
  BoxKey key = 0;
  // The fold that was dissolved to show it, or 0.
  BoxKey unfoldedFrom = 0;
  std::uint32_t level = 0;
  // For a chip: its user's box. A box's chips follow it directly.
  BoxId host = kNone;
  // For a fold: its index in View::folds.
  std::uint32_t fold = kNone;
  // How many points its edges leave from, if one of them needs a label. Else 0, and they leave where it suits them.
  std::uint32_t ports = 0;
};

struct Fold {
  struct Tally {
    std::string title;
    std::int64_t count = 0;
  };

  std::string title;
  // What its title leaves unsaid: "7 dots, 7 all-gathers", "holds scan × 6". May be empty.
  std::string gist;
  // On a map: the part that it is, with the nodes of all its graphs. Else kNone.
  PartId part = kNone;
  // From top to bottom, chips aside. Never empty.
  std::vector<NodePair> members;
  // All its nodes, those of chips too, and of a pair the later.
  std::vector<NodeRef> contents;
  // The same, as each side has them.
  Sided<std::vector<NodeId>> nodes;
  // Its nodes that are not the same, or that call a graph with changes.
  Sided<std::int64_t> changes{};
  // The commonest few.
  Sided<std::vector<Tally>> ops;
  std::vector<Tally> rewrites;
};

// One edge of the union, or all the like edges between a fold or a chip and another box. Its boxes stand for the edges'
// own ends.
struct ViewEdge {
  BoxId from = kNone;
  BoxId to = kNone;
  // The first of its edges on each side.
  Sided<EdgeId> pair{kNone, kNone};
  // The sides on which the other side lacks it.
  SideMask changedSides = 0;
  bool control = false;
  // It is not drawn in full: it is a chip's, or it would crowd a folded picture and says little.
  bool isMinor = false;
  EdgePriority priority = EdgePriority::kHigh;
  // It passes through hidden nodes, and `pair` holds the last edges on its way.
  bool isBridged = false;
  // Its place from the left, from 1, among the ports of its first box or the members taken from that box's tuple.
  // 0 if the edges that leave the box have no order.
  std::uint32_t port = 0;
  // Its boxes lie in different levels, and it in none. It is minor: the edge that is drawn ends at the frame.
  bool crossesFrame = false;
};

// What is laid out as one: the whole picture, a callee inside its caller's box, or the inside of an open fold.
struct Level {
  Sided<GraphId> graphs{kNone, kNone};
  BoxId parent = kNone;
  // Empty inside a fold.
  Symbol role;
  // Its boxes are parts of the outline, in their order.
  bool holdsParts = false;
  // It shows only those nodes of its graphs that lie in this part. Else kNone.
  PartId part = kNone;
  // Its boxes and edges are these ranges of the view's.
  BoxId firstBox = 0;
  BoxId endBox = 0;
  ViewEdgeId firstEdge = 0;
  ViewEdgeId endEdge = 0;
};

struct Tint {
  Metric metric = Metric::kMemory;
  // By box. Absent on a side that cannot give the metric.
  std::vector<Sided<std::optional<Figure>>> amounts;
  // Of any box. An open one counts without its callees.
  std::int64_t largest = 0;
};

struct View {
  ViewedModules viewed;
  // The first is the outermost, and a level comes after the one that holds its parent.
  std::vector<Level> levels;
  std::vector<ViewBox> boxes;
  std::vector<ViewEdge> edges;
  std::vector<Fold> folds;
  // The folds and callers that are open because the options ask for it.
  std::vector<BoxKey> openedKeys;
  std::vector<BoxKey> dissolvedKeys;
  // How many written nodes were left out for their op.
  Sided<std::int32_t> hiddenNodes{};
  // The box of the options' focus, or kNone.
  BoxId focus = kNone;
  std::optional<Tint> tint;
  // Null unless it is of a single graph that is coloured.
  std::shared_ptr<const BoxColors> colors;
  // Never null in a finished view.
  std::shared_ptr<const BoxNames> names;
  bool edgeShapes = false;
  // Its folds are the parts of the outline.
  bool isMap = false;
  // It shows a few nodes by themselves, and its folds say little.
  bool isIsolation = false;
  // Its readers get nothing else, so its boxes name no graph that it does not draw.
  bool isExcerpt = false;

  // The first box that draws this node as itself, or kNone.
  BoxId boxOf(NodeRef ref) const;
  // How many frames lie round it.
  int depthOf(const Level& level) const;
  // The level whose boxes a stub runs round. The other end of one that crosses a frame lies outside it.
  std::uint32_t levelOf(const ViewEdge& edge) const { return std::max(boxes[edge.from].level, boxes[edge.to].level); }
  // Each box or a frame round it, such that both lie in one level.
  std::pair<BoxId, BoxId> siblingsAround(BoxId one, BoxId other) const;
};

// Whether the box draws one of these nodes.
bool namesBox(const std::vector<NodeRef>& nodes, const ViewBox& box);

// kAll or kChanges: what kAuto comes to for these modules.
Coverage resolved(Coverage coverage, const ViewedModules& viewed);

// A map ignores the options' graphs. Where `viewed` lacks an outline that is needed, the view's own gets one.
View buildView(const ViewedModules& viewed, const ViewOptions& options);

}  // namespace opdiff
