#include "core/view/navigate/common_home.h"

#include <algorithm>
#include <set>

#include "core/view/navigate/navigation.h"

namespace opdiff {
namespace {

// From the top down to a graph. Each caller lies in the graph of the same index, and leads to the next.
struct WayIn {
  std::vector<Sided<GraphId>> graphs;
  std::vector<NodeRef> callers;
};

WayIn wayInto(const ViewedModules& viewed, Side side, GraphId graph, std::span<const NodePair> patch) {
  const Module& module = viewed.module(side);
  std::vector<NodeRef> inPatch;
  GraphId top = graph;
  for (std::set<GraphId> passed{top};;) {
    const auto caller = std::ranges::find_if(patch, [&](const NodePair& pair) {
      return pair[side] != kNone && std::ranges::count(module.callees(pair[side]), top, &Callee::graph) > 0;
    });
    if (caller == patch.end() || !passed.insert(module.node((*caller)[side]).graph).second) break;
    inPatch.push_back({side, (*caller)[side]});
    top = viewed.node(inPatch.back()).graph;
  }
  WayIn way{.callers = callPathTo(viewed, side, top)};
  way.callers.insert(way.callers.end(), inPatch.rbegin(), inPatch.rend());
  for (const NodeRef caller : way.callers) way.graphs.push_back(viewed.graphsOf(side, viewed.node(caller).graph));
  way.graphs.push_back(viewed.graphsOf(side, graph));
  return way;
}

// One for each graph that holds some of the nodes, the first node's first.
std::vector<WayIn> waysInto(const ViewedModules& viewed, std::span<const NodePair> nodes,
                            std::span<const NodePair> patch) {
  std::vector<WayIn> ways;
  std::set<std::pair<Side, GraphId>> known;
  for (const NodePair& pair : nodes) {
    for (const Side side : {kAfter, kBefore}) {
      if (pair[side] == kNone) continue;
      const GraphId graph = viewed.node({side, pair[side]}).graph;
      if (known.emplace(side, graph).second) ways.push_back(wayInto(viewed, side, graph, patch));
    }
  }
  return ways;
}

std::vector<NodeRef> callersFrom(const Sided<GraphId>& home, std::span<const WayIn> ways) {
  std::vector<NodeRef> callers;
  for (const WayIn& way : ways) {
    for (std::size_t i = std::ranges::find(way.graphs, home) - way.graphs.begin(); i < way.callers.size(); ++i)
      callers.push_back(way.callers[i]);
  }
  return callers;
}

}  // namespace

CommonHome commonHomeOf(const ViewedModules& viewed, std::span<const NodePair> nodes, std::span<const NodePair> patch) {
  const std::vector<WayIn> ways = waysInto(viewed, nodes, patch);
  const std::vector<Sided<GraphId>>& around = ways.front().graphs;
  const auto common = std::find_if(around.rbegin(), around.rend(), [&](const Sided<GraphId>& graphs) {
    return std::ranges::all_of(ways, [&](const WayIn& way) { return std::ranges::count(way.graphs, graphs) > 0; });
  });
  const Sided<GraphId> home = common != around.rend() ? *common : around.back();
  return {home, callersFrom(home, ways), callersFrom(home, waysInto(viewed, nodes.first(1), patch))};
}

}  // namespace opdiff
