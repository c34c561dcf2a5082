#include "core/view/navigation.h"

#include <algorithm>

#include "core/base/ranking.h"
#include "core/base/text.h"

namespace opdiff {
namespace {

// A pair counts on the after side alone.
bool isCountedChange(const Subject& subject, NodeRef ref) {
  const NodeStatus status = subject.status(ref);
  return status != NodeStatus::kSame && (ref.side == kAfter || status == NodeStatus::kRemoved);
}

GraphEntry entryFor(const Subject& subject, const Sided<GraphId>& graphs) {
  GraphEntry entry{graphs, nameOfGraphs(subject, graphs)};
  for (const Side side : kSides) {
    if (graphs[side] == kNone) continue;
    const Module& module = subject.module(side);
    entry.nodes = std::max<std::int64_t>(entry.nodes, countWrittenNodes(module, graphs[side]));
    entry.changes += std::ranges::count_if(module.graph(graphs[side]).nodes,
                                           [&](NodeId id) { return isCountedChange(subject, {side, id}); });
  }
  return entry;
}

// A row for every node of both sides, with partners in one row. Nodes are numbered by side, the before side first.
std::vector<std::int32_t> rankAllNodes(const Subject& subject, std::vector<std::uint32_t>& vertexOf) {
  const std::size_t offset = subject.module(kBefore).nodes().size();
  vertexOf.resize(offset + subject.module(kAfter).nodes().size());
  std::vector<RankedArc> arcs;
  for (const Side side : kSides) {
    const Module& module = subject.module(side);
    const std::size_t first = side == kBefore ? 0 : offset;
    for (NodeId id = 0; id < module.nodes().size(); ++id) {
      const NodeId before = subject.pairOf({side, id})[kBefore];
      vertexOf[first + id] = before != kNone ? before : static_cast<std::uint32_t>(first + id);
    }
    for (const Edge& edge : module.edges()) {
      const bool closesLoop = module.node(edge.producer).opClass == OpClass::kLoopBack;
      arcs.push_back({vertexOf[first + edge.producer], vertexOf[first + edge.consumer],
                      closesLoop ? Firmness::kLoopBack : Firmness::kFirm});
    }
  }
  return rankVertices(vertexOf.size(), arcs);
}

}  // namespace

std::string nameOfGraphs(const Subject& subject, const Sided<GraphId>& graphs) {
  Sided<std::string> names;
  for (const Side side : kSides) {
    if (graphs[side] != kNone)
      names[side] = printable(shortened(subject.module(side).graph(graphs[side]).name.view(), 80));
  }
  if (names[kBefore].empty() || names[kBefore] == names[kAfter]) return names[kAfter];
  return names[kAfter].empty() ? names[kBefore] : names[kBefore] + " → " + names[kAfter];
}

std::vector<GraphEntry> listGraphs(const Subject& subject) {
  const Sided<GraphId> entries = subject.entries();
  std::vector<GraphEntry> list{entryFor(subject, entries)};
  for (const Side side : kSides) {
    if (!subject.modules[side]) continue;
    for (GraphId id = 0; id < subject.module(side).graphs().size(); ++id) {
      const Sided<GraphId> graphs = subject.graphsOf(side, id);
      if (id == entries[side] || (side == kAfter && graphs[kBefore] != kNone)) continue;
      GraphEntry entry = entryFor(subject, graphs);
      if (entry.changes > 0 || subject.module(side).graph(id).shorthand.empty()) list.push_back(std::move(entry));
    }
  }
  std::ranges::stable_sort(list.begin() + 1, list.end(), {},
                           [](const GraphEntry& entry) { return std::pair(entry.changes == 0, -entry.nodes); });
  return list;
}

std::vector<NodeRef> listChanges(const Subject& subject) {
  std::vector<NodeRef> changes;
  if (!subject.diff) return changes;
  std::vector<std::uint32_t> vertexOf;
  const std::vector<std::int32_t> rank = rankAllNodes(subject, vertexOf);
  const std::size_t offset = subject.module(kBefore).nodes().size();
  for (const GraphEntry& entry : listGraphs(subject)) {
    const auto first = std::ssize(changes);
    for (const Side side : kSides) {
      if (entry.graphs[side] == kNone) continue;
      for (const NodeId id : subject.module(side).graph(entry.graphs[side]).nodes) {
        if (isCountedChange(subject, {side, id})) changes.push_back({side, id});
      }
    }
    std::ranges::stable_sort(changes.begin() + first, changes.end(), {}, [&](NodeRef ref) {
      return rank[vertexOf[(ref.side == kBefore ? 0 : offset) + ref.node]];
    });
  }
  return changes;
}

}  // namespace opdiff
