#include "core/diff/compare/comparison.h"
#include "core/diff/compare/values.h"

namespace opdiff {

bool isInIdentityCheck(const Module& module, NodeId node) {
  const Graph& graph = module.graph(module.node(node).graph);
  return graph.kind == GraphKind::kTopLevel && !graph.embedded && !module.node(node).synthetic;
}

Comparison compareIdentities(const Matching& matching) {
  Comparison comparison(matching);
  Findings findings;
  for (NodeId id = 0; id < matching.module(kBefore).nodes().size(); ++id) {
    if (!matching.isFree(kBefore, id) && isInIdentityCheck(matching.module(kBefore), id)) {
      const Node& before = matching.module(kBefore).node(id);
      const Node& after = matching.module(kAfter).node(matching.partner(kBefore, id));
      if (before.op != after.op) findings.changes.push_back({ChangeKind::kOp, "", {before.op.str(), after.op.str()}});
      if (before.identity != after.identity) {
        findings.changes.push_back({ChangeKind::kAttr, "identity", {before.identity.str(), after.identity.str()}});
      }
    }
    comparison.addNode(findings);
  }
  return comparison;
}

}  // namespace opdiff
