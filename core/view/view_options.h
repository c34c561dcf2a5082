// What a picture should show. A plain value: the window keeps one, and `export` makes one from its flags.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/hash.h"
#include "core/cost/metric.h"
#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

enum class Coverage : std::uint8_t {
  kAuto,     // kAll for small modules, else kChanges
  kAll,      // every node of the graph
  kChanges,  // the changes and a little context; a single graph is folded by scope
  kMap,      // the whole model in a few named parts
  kSummary,  // a page that tells the story, with the map
};

// A picture with this coverage is the map, and not one of a graph.
constexpr bool isOverview(Coverage coverage) { return coverage == Coverage::kMap || coverage == Coverage::kSummary; }

// Which way a focus follows edges.
enum class FocusDirection : std::uint8_t { kBothWays, kInputs, kUsers };
enum class Arrangement : std::uint8_t {
  kAuto,  // side by side or stacked, whichever fits better
  kSideBySide,
  kStacked,
  kOverlay,
};
enum class Palette : std::uint8_t { kClassic, kGit, kColorblind };
// What the colours of a single graph tell.
enum class Coloring : std::uint8_t { kKind, kDevice, kPlain };

// As the command line and the settings spell them, by value.
inline constexpr std::array kCoverageWords{"auto", "all", "changes", "map", "summary"};
inline constexpr std::array kDirectionWords{"both", "inputs", "users"};
inline constexpr std::array kArrangementWords{"auto", "side", "stacked", "overlay"};
inline constexpr std::array kPaletteWords{"classic", "git", "colorblind"};
inline constexpr std::array kColoringWords{"kind", "device", "none"};

inline constexpr int kUsualRadius = 2;
inline constexpr int kFarthestRadius = 1'000'000;

struct NodeRef {
  Side side = kBefore;
  NodeId node = kNone;

  friend bool operator==(const NodeRef&, const NodeRef&) = default;
};

// Names a fold or a caller's box across rebuilds of a view of the same comparison.
using BoxKey = Hash;

// Opens the folds that hold a node. Unlike a key, it can be carried over to another version of the graph.
struct Opening {
  NodeRef node;
  // Folds of up to this many units stay closed.
  std::size_t largerThan = 1;
  // The smallest that opens becomes a frame. The others are dissolved.
  bool isFramed = false;

  friend bool operator==(const Opening&, const Opening&) = default;
};

// Some nodes by themselves: one instance of a rewrite.
struct Isolation {
  // The first has a box of its own, as every open caller does.
  std::vector<Sided<NodeId>> nodes;
  // In each graph. More nodes than this are folded.
  std::size_t mostBoxes = 0;

  friend bool operator==(const Isolation&, const Isolation&) = default;
};

struct ViewOptions {
  // kNone on a side that lacks the graph.
  Sided<GraphId> graphs{kNone, kNone};
  Coverage coverage = Coverage::kAuto;
  // Shows the nodes within `radius` edges of this one and folds the rest, whatever the coverage.
  std::optional<NodeRef> focus;
  int radius = kUsualRadius;
  FocusDirection direction = FocusDirection::kBothWays;
  // Shows the paths between the focus and this node instead, whichever way they run.
  std::optional<NodeRef> pathEnd;
  // Shows these nodes and folds the rest, whatever the coverage.
  std::optional<Isolation> isolation;
  // The folds and callers that the user opened, or closed where they are open by default.
  std::set<BoxKey> opened;
  std::set<BoxKey> closed;
  // The folds whose contents take their place without a frame, so that no rim cuts through what was looked for.
  std::set<BoxKey> dissolved;
  // More to open or close, told by their nodes.
  std::vector<Opening> openings;
  std::vector<NodeRef> openedCallers;
  std::vector<NodeRef> closedCallers;
  // Nodes with these ops are left out and their inputs joined to their users, unless another option names them.
  std::set<std::string, std::less<>> hiddenOps;
  bool controlEdges = true;
  // Boxes show their amounts of it, once the modules have their costs.
  std::optional<Metric> tint;
  // A tint takes its place.
  Coloring coloring = Coloring::kKind;
  bool edgeShapes = false;

  // What stays as the user moves to other graphs.
  ViewOptions movedTo(const Sided<GraphId>& others) const {
    return {.graphs = others,
            .coverage = coverage,
            .hiddenOps = hiddenOps,
            .controlEdges = controlEdges,
            .tint = tint,
            .coloring = coloring,
            .edgeShapes = edgeShapes};
  }

  friend bool operator==(const ViewOptions&, const ViewOptions&) = default;
};

}  // namespace opdiff
