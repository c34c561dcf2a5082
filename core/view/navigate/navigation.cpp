#include "core/view/navigate/navigation.h"

#include <algorithm>

#include "core/base/ranking.h"
#include "core/base/text.h"
#include "core/graph/dependency_order.h"

namespace opdiff {
namespace {

// A pair counts on the after side alone.
bool isCountedChange(const ViewedModules& viewed, NodeRef ref) {
  return ref.side == kAfter ? viewed.showsChange(ref) : viewed.status(ref) == NodeStatus::kRemoved;
}

std::string joinedNames(const ViewedModules& viewed, const Sided<GraphId>& graphs, Symbol (*nameOf)(const Graph&)) {
  Sided<std::string> names;
  for (const Side side : kSides) {
    if (graphs[side] != kNone)
      names[side] = printable(shortened(nameOf(viewed.module(side).graph(graphs[side])).view(), 80));
  }
  if (names[kBefore].empty() || names[kBefore] == names[kAfter]) return names[kAfter];
  return names[kAfter].empty() ? names[kBefore] : names[kBefore] + " → " + names[kAfter];
}

// Numbers the nodes of both sides, the before side first. Partners share a number.
std::uint32_t vertexOf(const ViewedModules& viewed, NodeRef ref) {
  const NodeId before = viewed.pairOf(ref)[kBefore];
  return before != kNone ? before : static_cast<std::uint32_t>(viewed.module(kBefore).nodes().size() + ref.node);
}

// A row for each of those numbers.
std::vector<std::int32_t> rankAllNodes(const ViewedModules& viewed) {
  std::vector<RankedEdge> edges;
  for (const Side side : kSides) {
    for (const Edge& edge : viewed.module(side).edges()) {
      edges.push_back({vertexOf(viewed, {side, edge.producer}), vertexOf(viewed, {side, edge.consumer}),
                       closesLoop(viewed.module(side), edge.producer) ? EdgePriority::kLoopBack : EdgePriority::kHigh});
    }
  }
  return rankVertices(viewed.module(kBefore).nodes().size() + viewed.module(kAfter).nodes().size(), edges);
}

// The nodes reached from one, a step at a time.
class BreadthFirstSearch {
 public:
  BreadthFirstSearch(const Module& module, NodeId start, FocusDirection direction)
      : module_(module), direction_(direction), isReached_(module.nodes().size()) {
    add(start);
  }

  std::size_t size() const { return nodes_.size(); }
  bool holds(NodeId node) const { return isReached_[node]; }

  // Returns whether it reached any new node.
  bool advance() {
    const std::size_t end = nodes_.size();
    for (; next_ < end; ++next_) {
      const NodeId node = nodes_[next_];
      if (direction_ != FocusDirection::kUsers) {
        for (const Edge& edge : module_.inputs(node)) add(edge.producer);
      }
      if (direction_ != FocusDirection::kInputs) {
        for (const EdgeId edge : module_.outputs(node)) add(module_.edge(edge).consumer);
      }
    }
    return nodes_.size() > end;
  }

 private:
  void add(NodeId node) {
    if (!isReached_[node]) nodes_.push_back(node);
    isReached_[node] = true;
  }

  const Module& module_;
  FocusDirection direction_;
  std::vector<bool> isReached_;
  std::vector<NodeId> nodes_;
  std::size_t next_ = 0;
};

}  // namespace

std::string nameOfGraphs(const ViewedModules& viewed, const Sided<GraphId>& graphs) {
  return joinedNames(viewed, graphs, [](const Graph& graph) { return graph.shownName(); });
}

GraphEntry entryFor(const ViewedModules& viewed, const Sided<GraphId>& graphs) {
  GraphEntry entry{.graphs = graphs, .name = nameOfGraphs(viewed, graphs)};
  entry.writtenName = joinedNames(viewed, graphs, [](const Graph& graph) { return graph.name; });
  if (entry.writtenName == entry.name) entry.writtenName.clear();
  for (const Side side : kSides) {
    if (graphs[side] == kNone) continue;
    const Module& module = viewed.module(side);
    entry.nodes = std::max<std::int64_t>(entry.nodes, countWrittenNodes(module, graphs[side]));
    entry.changes += std::ranges::count_if(module.graph(graphs[side]).nodes, [&](NodeId id) {
      const NodeRef latest = latestOf(viewed.pairOf({side, id}));
      const bool hasLeft =
          viewed.node(latest).graph != graphs[latest.side] && viewed.status(latest) != NodeStatus::kSame;
      return hasLeft || isCountedChange(viewed, {side, id});
    });
  }
  return entry;
}

std::vector<GraphEntry> listGraphs(const ViewedModules& viewed) {
  const Sided<GraphId> entries = viewed.entries();
  std::vector<GraphEntry> list{entryFor(viewed, entries)};
  for (const Side side : kSides) {
    if (!viewed.modules[side]) continue;
    for (GraphId id = 0; id < viewed.module(side).graphs().size(); ++id) {
      const Sided<GraphId> graphs = viewed.graphsOf(side, id);
      if (id == entries[side] || (side == kAfter && graphs[kBefore] != kNone)) continue;
      GraphEntry entry = entryFor(viewed, graphs);
      if (entry.changes > 0 || viewed.module(side).graph(id).shorthand.empty()) list.push_back(std::move(entry));
    }
  }
  std::ranges::stable_sort(list.begin() + 1, list.end(), {},
                           [](const GraphEntry& entry) { return std::pair(entry.changes == 0, -entry.nodes); });
  return list;
}

std::vector<NodeRef> listChanges(const ViewedModules& viewed) {
  std::vector<NodeRef> changes;
  if (!viewed.diff) return changes;
  const std::vector<std::int32_t> rank = rankAllNodes(viewed);
  for (const GraphEntry& entry : listGraphs(viewed)) {
    const auto first = std::ssize(changes);
    for (const Side side : kSides) {
      if (entry.graphs[side] == kNone) continue;
      for (const NodeId id : viewed.module(side).graph(entry.graphs[side]).nodes) {
        if (isCountedChange(viewed, {side, id})) changes.push_back({side, id});
      }
    }
    std::ranges::stable_sort(changes.begin() + first, changes.end(), {},
                             [&](NodeRef ref) { return rank[vertexOf(viewed, ref)]; });
  }
  return changes;
}

PatchRef patchAfter(const Diff& diff, PatchRef patch, int step) {
  const std::span<const Rewrite> rewrites = diff.rewrites();
  if (const std::int64_t next = std::int64_t{patch.patch} + step;
      next >= 0 && next < std::ssize(rewrites[patch.rewrite].patches))
    return {patch.rewrite, static_cast<std::uint32_t>(next)};
  const auto rewrite = static_cast<std::uint32_t>((patch.rewrite + std::ssize(rewrites) + step) % std::ssize(rewrites));
  return {rewrite, step > 0 ? 0 : static_cast<std::uint32_t>(rewrites[rewrite].patches.size() - 1)};
}

Sided<std::vector<PatchRef>> indexPatches(const ViewedModules& viewed) {
  Sided<std::vector<PatchRef>> index;
  for (const Side side : kSides) {
    if (viewed.modules[side]) index[side].resize(viewed.module(side).nodes().size());
  }
  const std::span<const Rewrite> rewrites = viewed.diff ? viewed.diff->rewrites() : std::span<const Rewrite>();
  for (PatchRef at{0}; at.rewrite < rewrites.size(); ++at.rewrite) {
    for (at.patch = 0; at.patch < rewrites[at.rewrite].patches.size(); ++at.patch) {
      for (const NodePair& pair : rewrites[at.rewrite].patches[at.patch]) {
        if (pair[kBefore] != kNone) index[kBefore][pair[kBefore]] = at;
        if (pair[kAfter] != kNone) index[kAfter][pair[kAfter]] = at;
      }
    }
  }
  return index;
}

std::vector<NodeRef> callPathTo(const ViewedModules& viewed, Side side, GraphId graph) {
  const Module& module = viewed.module(side);
  // By graph: the caller in it that leads on towards `graph`, and where to.
  std::vector<std::pair<NodeId, GraphId>> onward(module.graphs().size(), {kNone, kNone});
  std::vector<GraphId> reached{graph};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const NodeId caller : module.callers(reached[next])) {
      const GraphId home = module.node(caller).graph;
      if (home == graph || onward[home].first != kNone) continue;
      onward[home] = {caller, reached[next]};
      reached.push_back(home);
    }
  }
  std::vector<NodeRef> path;
  const auto isTop = [&](GraphId id) { return module.callers(id).empty(); };
  const auto top = std::ranges::find_if(reached, isTop);
  GraphId at = onward[module.entry()].first != kNone ? module.entry() : top != reached.end() ? *top : graph;
  for (; at != graph && graph != module.entry(); at = onward[at].second) path.push_back({side, onward[at].first});
  return path;
}

int radiusHolding(const Module& module, NodeId node, FocusDirection direction, std::size_t mostNodes) {
  BreadthFirstSearch search(module, node, direction);
  int radius = 0;
  while (search.advance() && search.size() <= mostNodes) ++radius;
  return std::max(1, radius);
}

bool areJoined(const ViewedModules& viewed, NodeRef one, NodeRef other) {
  for (const Side side : kSides) {
    const NodeId start = viewed.pairOf(one)[side];
    const NodeId end = viewed.pairOf(other)[side];
    if (start == kNone || end == kNone) continue;
    for (const FocusDirection direction : {FocusDirection::kUsers, FocusDirection::kInputs}) {
      for (BreadthFirstSearch search(viewed.module(side), start, direction); search.advance();) {
        if (search.holds(end)) return true;
      }
    }
  }
  return false;
}

}  // namespace opdiff
