// Whether a picture of the whole input would be legible, told from its ranks without laying it out.
#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/graph/dependency_order.h"
#include "core/summary/summary.h"

namespace opdiff {
namespace {

// What a pane of a small window holds at a zoom that can be read.
constexpr std::size_t kMostNodesAtOnce = 120;
constexpr std::size_t kMostRanksAtOnce = 12;
constexpr std::size_t kMostBoxesInRank = 6;

struct Extent {
  std::size_t ranks = 0;
  std::size_t widest = 0;
};

// Constants and parameters become chips beside their users.
Extent extentOf(const Module& module, GraphId graph) {
  absl::flat_hash_map<NodeId, std::size_t> ranks;
  std::vector<std::size_t> widths;
  ProducersFirst order(module);
  for (const NodeId id : order.of(graph)) {
    const OpClass opClass = module.node(id).opClass;
    std::size_t rank = 0;
    for (const Edge& edge : module.inputs(id)) {
      if (const auto above = ranks.find(edge.producer); above != ranks.end()) rank = std::max(rank, above->second + 1);
    }
    const bool isSupply =
        opClass == OpClass::kConstant || opClass == OpClass::kParameter || opClass == OpClass::kAdapter;
    if (isSupply && rank == 0) continue;
    ranks[id] = rank;
    widths.resize(std::max(widths.size(), rank + 1));
    ++widths[rank];
  }
  return {widths.size(), widths.empty() ? 0 : std::ranges::max(widths)};
}

bool fitsOnePane(const ViewedModules& viewed, Side side) {
  const Module& module = viewed.module(side);
  if (module.nodes().size() > kMostNodesAtOnce) return false;
  Extent whole;
  for (GraphId graph = 0; graph < module.graphs().size(); ++graph) {
    // A callee with changes opens in place.
    const bool isDrawn = graph == module.entry() || (viewed.diff && viewed.diff->changesIn(side, graph) > 0 &&
                                                     module.graph(graph).shorthand.empty());
    if (!isDrawn) continue;
    const Extent extent = extentOf(module, graph);
    whole = {whole.ranks + extent.ranks, std::max(whole.widest, extent.widest)};
  }
  return whole.ranks <= kMostRanksAtOnce && whole.widest <= kMostBoxesInRank;
}

}  // namespace

bool opensOnSummary(const ViewedModules& viewed) {
  if (viewed.isEmpty() || (viewed.isPair() && !viewed.diff)) return false;
  // Two panes would look alike.
  if (viewed.diff && viewed.diff->verdict() == Verdict::kDifferent && viewed.diff->rewrites().empty()) return true;
  return std::ranges::any_of(kSides, [&](Side side) { return viewed.modules[side] && !fitsOnePane(viewed, side); });
}

}  // namespace opdiff
