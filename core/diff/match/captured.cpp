#include <absl/container/flat_hash_map.h>

#include <utility>
#include <vector>

#include "core/diff/match/stages.h"

namespace opdiff {

void followCapturedVariables(const FeaturePair& /*features*/, Matching& matching) {
  const auto [before, after] = matching.modules();
  absl::flat_hash_map<std::pair<GraphId, NodeId>, NodeId> parameters;
  for (NodeId id = 0; id < after->nodes().size(); ++id) {
    if (const Node& node = after->node(id); node.captured != kNone) parameters[{node.graph, node.captured}] = id;
  }
  std::vector<Sided<NodeId>> wanted;
  std::vector<std::pair<Sided<NodeId>, Evidence>> undone;
  for (NodeId id = 0; id < before->nodes().size() && !parameters.empty(); ++id) {
    const NodeId variable = before->node(id).captured;
    const NodeId partner = matching.partner(kBefore, id);
    if (variable == kNone || partner == kNone || matching.evidence(kBefore, id) <= Evidence::kName) continue;
    const auto found = parameters.find(std::pair(after->node(partner).graph, matching.partner(kBefore, variable)));
    if (found == parameters.end() || found->second == partner) continue;
    wanted.push_back({id, found->second});
    undone.push_back({{id, partner}, matching.evidence(kBefore, id)});
    matching.unpair({id, partner});
  }
  for (const Sided<NodeId>& nodes : wanted) {
    if (matching.areFree(nodes)) matching.pair(nodes, Evidence::kNeighbours);
  }
  for (const auto& [nodes, evidence] : undone) {
    if (matching.areFree(nodes)) matching.pair(nodes, evidence);
  }
}

}  // namespace opdiff
