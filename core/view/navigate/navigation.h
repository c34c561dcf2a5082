// The places that a user steps through: the graphs worth listing, the changes in reading order, and the ways between.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/view/viewed_modules.h"

namespace opdiff {

struct GraphEntry {
  Sided<GraphId> graphs{kNone, kNone};
  std::string name;
  // The larger side's.
  std::int64_t nodes = 0;
  // A node that moved counts in the graph that it left and in the one that it entered.
  std::int64_t changes = 0;
  // As the files spell it, if that is not `name`.
  std::string writtenName;

  friend bool operator==(const GraphEntry&, const GraphEntry&) = default;
};

// What people call them: "main", or "fusion.1 → fusion.2" where the partners' names differ.
std::string nameOfGraphs(const ViewedModules& viewed, const Sided<GraphId>& graphs);

GraphEntry entryFor(const ViewedModules& viewed, const Sided<GraphId>& graphs);

// The entry, the graphs with changes, then the rest, each by size. Unchanged trivial reducers are left out.
std::vector<GraphEntry> listGraphs(const ViewedModules& viewed);

// Every node that shows a change, once: graph by graph as listGraphs has them, and in each from top to bottom.
std::vector<NodeRef> listChanges(const ViewedModules& viewed);

// Which patch of which rewrite a node lies in.
struct PatchRef {
  std::uint32_t rewrite = kNone;
  std::uint32_t patch = kNone;

  friend bool operator==(const PatchRef&, const PatchRef&) = default;
};

inline std::span<const NodePair> nodesOf(const Diff& diff, PatchRef patch) {
  return diff.rewrites()[patch.rewrite].patches[patch.patch];
}

// The next (+1) or previous (-1) instance of its rewrite. Past either end comes the next or previous rewrite.
PatchRef patchAfter(const Diff& diff, PatchRef patch, int step);

// By side and node; kNone for a node that is in no patch.
Sided<std::vector<PatchRef>> indexPatches(const ViewedModules& viewed);

// The callers along a shortest way from the entry to `graph`, outermost first. Empty if there is none.
std::vector<NodeRef> callPathTo(const ViewedModules& viewed, Side side, GraphId graph);

// The largest radius, at least 1, at which a focus holds no more than `mostNodes` nodes or stops growing.
int radiusHolding(const Module& module, NodeId node, FocusDirection direction, std::size_t mostNodes);

// Whether edges lead from one of the nodes to the other, on a side that has both.
bool areJoined(const ViewedModules& viewed, NodeRef one, NodeRef other);

}  // namespace opdiff
