// What a picture shows, before it has sizes or places: the union of both sides as boxes and edges.
//
//   const View view = buildView(viewed, {.graphs = viewed.entries()});
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/ranking.h"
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
  // Its callees are drawn inside it.
  bool isOpen = false;
  // For a chip: the sides on which its edge to the host is not the same.
  SideMask rewiredSides = 0;
  // For a chip: the last node of its chain. None for a fold.
  NodePair nodes{kNone, kNone};
  // How many written nodes it stands for. A chip that is repeated holds its nodes once.
  Sided<std::int32_t> holds{};
  BoxKey key = 0;
  // The opened fold that it came out of, or 0.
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
  int repeats = 1;
  // From top to bottom, chips aside.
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
};

// One graph as it is drawn: the whole picture, or a callee inside its caller's box.
struct Level {
  Sided<GraphId> graphs{kNone, kNone};
  BoxId parent = kNone;
  Symbol role;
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

  // The first box that draws this node as itself, or kNone.
  BoxId boxOf(NodeRef ref) const;
};

// Whether the box draws one of these nodes.
bool namesBox(const std::vector<NodeRef>& nodes, const ViewBox& box);

// kAll or kChanges: what kAuto comes to for these modules.
Coverage resolved(Coverage coverage, const ViewedModules& viewed);

View buildView(const ViewedModules& viewed, const ViewOptions& options);

}  // namespace opdiff
