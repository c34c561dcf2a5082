#include "core/diff/compare/comparison.h"
#include "core/diff/compare/values.h"

namespace opdiff {

Comparison compareIdentities(const Matching& matching) {
  Comparison comparison(matching);
  const auto isChecked = [&](Side side, NodeId id) {
    const Node& node = matching.module(side).node(id);
    const Graph& graph = matching.module(side).graph(node.graph);
    return graph.kind == GraphKind::kTopLevel && !graph.embedded && !node.synthetic;
  };
  Findings findings;
  for (NodeId id = 0; id < matching.module(kBefore).nodes().size(); ++id) {
    if (!matching.isFree(kBefore, id) && isChecked(kBefore, id)) {
      const Node& before = matching.module(kBefore).node(id);
      const Node& after = matching.module(kAfter).node(matching.partner(kBefore, id));
      if (before.op != after.op) findings.changes.push_back({ChangeKind::kOp, "", {before.op.str(), after.op.str()}});
      if (before.identity != after.identity) {
        findings.changes.push_back({ChangeKind::kAttr, "identity", {before.identity.str(), after.identity.str()}});
      }
    }
    comparison.addNode({id, matching.partner(kBefore, id)}, findings);
  }
  for (const Side side : kSides) {
    for (NodeId id = 0; id < matching.module(side).nodes().size(); ++id) {
      comparison.isListed[side][id] = isChecked(side, id);
      if (!isChecked(side, id) && matching.isFree(side, id)) comparison.statuses[side][id] = NodeStatus::kSame;
    }
  }
  return comparison;
}

}  // namespace opdiff
