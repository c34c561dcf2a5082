// What a picture should show. A plain value: the window keeps one, and `export` makes one from its flags.
#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "core/base/hash.h"
#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

enum class Coverage : std::uint8_t {
  kAuto,     // kAll for small modules, else kChanges
  kAll,      // every node of the graph
  kChanges,  // the changes and a little context; a single graph is folded by scope
};

enum class Arrangement : std::uint8_t { kSideBySide, kOverlay };
enum class Palette : std::uint8_t { kClassic, kGit, kColorblind };

struct NodeRef {
  Side side = kBefore;
  NodeId node = kNone;

  friend bool operator==(const NodeRef&, const NodeRef&) = default;
};

// Names a fold or a caller's box across rebuilds of a view of the same modules.
using BoxKey = Hash;

struct ViewOptions {
  // kNone on a side that lacks the graph.
  Sided<GraphId> graphs{kNone, kNone};
  Coverage coverage = Coverage::kAuto;
  // Shows the nodes within `radius` edges of this one and folds the rest, whatever the coverage.
  std::optional<NodeRef> focus;
  int radius = 2;
  // Opens whatever folds hide this node.
  std::optional<NodeRef> reveal;
  // The folds and callers that the user opened, or closed where they are open by default.
  std::set<BoxKey> opened;
  std::set<BoxKey> closed;
  bool controlEdges = true;

  friend bool operator==(const ViewOptions&, const ViewOptions&) = default;
};

}  // namespace opdiff
