// The modules on show: one, or two with their diff. Code calls them `viewed`.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/diff/diff.h"
#include "core/view/view_options.h"

namespace opdiff {

class Costs;
class Outline;
using SidedCosts = Sided<std::shared_ptr<const Costs>>;

// A set of sides, one bit each.
using SideMask = std::uint8_t;
inline constexpr SideMask kBothSides = 3;
constexpr SideMask maskOf(Side side) { return side == kBefore ? 1 : 2; }
constexpr bool includes(SideMask mask, Side side) { return (mask & maskOf(side)) != 0; }
// The sides on which a node, edge or graph exists.
constexpr SideMask sidesOf(const Sided<std::uint32_t>& ids) {
  return (ids[kBefore] != kNone ? maskOf(kBefore) : 0) | (ids[kAfter] != kNone ? maskOf(kAfter) : 0);
}
// The side that speaks for something that exists on these.
constexpr Side latestSide(SideMask mask) { return includes(mask, kAfter) ? kAfter : kBefore; }

inline constexpr std::string_view kBeforePrefix = "before:";

struct ViewedModules {
  // A single graph is the before side, and the other is null.
  Sided<std::shared_ptr<const Module>> modules;
  // The files' names, for captions.
  Sided<std::string> names;
  // Null for a single graph, and for two that cannot be compared. Every node is then the same and has no partner.
  std::shared_ptr<const Diff> diff;
  // Of `modules`. Null where they have not been worked out.
  SidedCosts costs;
  // Of `modules` and `diff`. Null where it has not been worked out.
  std::shared_ptr<const Outline> outline;

  bool isEmpty() const { return !modules[kBefore]; }
  bool isPair() const { return modules[kAfter] != nullptr; }
  const Module& module(Side side) const { return *modules[side]; }
  const Node& node(NodeRef ref) const { return module(ref.side).node(ref.node); }

  NodeStatus status(NodeRef ref) const { return diff ? diff->status(ref.side, ref.node) : NodeStatus::kSame; }
  // The node with its partner, wherever that is.
  NodePair pairOf(NodeRef ref) const;
  // The graph with its partner.
  Sided<GraphId> graphsOf(Side side, GraphId graph) const;
  // For a parameter that stands for a variable that changed: that variable's node. Else kNone. The diff counts the
  // variable alone, but people look for the change where it is used.
  NodeId changedVariableOf(NodeRef ref) const;
  // Whether it is not the same, or stands for a variable that is not.
  bool showsChange(NodeRef ref) const { return status(ref) != NodeStatus::kSame || changedVariableOf(ref) != kNone; }
  // How many nodes are not the same in the graph and those that it calls, directly or not, and how many changed
  // variables it is handed.
  std::int64_t changesInGraph(Side side, GraphId graph) const;
  // The same, of all the graphs that this node calls.
  std::int64_t changesInside(NodeRef ref) const;

  // The graphs to show first.
  Sided<GraphId> entries() const;
  // By written or shown name. Of two with one name the after side's wins, unless `name` starts with "before:". Errors
  // suggest the nearest names.
  absl::StatusOr<Sided<GraphId>> findGraphs(std::string_view name) const;
  // Also takes GRAPH:NAME. Looks in `preferred` first, then in every graph.
  absl::StatusOr<NodeRef> findNode(std::string_view name, const Sided<GraphId>& preferred) const;
};

// The node that speaks for a pair.
inline NodeRef latestOf(const NodePair& pair) {
  const Side side = latestSide(pair);
  return {side, pair[side]};
}

}  // namespace opdiff
