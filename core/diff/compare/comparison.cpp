#include "core/diff/compare/comparison.h"

#include <algorithm>

#include "core/diff/compare/values.h"

namespace opdiff {

Comparison::Comparison(const Matching& matching) {
  changeStarts.reserve(matching.module(kBefore).nodes().size() + 1);
  for (const Side side : kSides) {
    changedEdges[side].reserve(matching.module(side).edges().size());
    for (const Edge& edge : matching.module(side).edges()) {
      changedEdges[side].push_back(matching.isFree(side, edge.producer) || matching.isFree(side, edge.consumer));
    }
  }
}

void Comparison::addNode(Findings& findings) {
  if (!std::ranges::is_sorted(findings.changes, {}, &Change::kind)) {
    std::ranges::stable_sort(findings.changes, {}, &Change::kind);
  }
  for (Change& change : findings.changes) changes.push_back(std::move(change));
  changeStarts.push_back(static_cast<std::uint32_t>(changes.size()));
  takeCounts(findings);
}

void Comparison::addGraphs(Sided<GraphId> graphs, Facet facet, Findings& findings) {
  for (Change& change : findings.changes) graphChanges.push_back({graphs, std::move(change), facet});
  takeCounts(findings);
}

void Comparison::takeCounts(Findings& findings) {
  if (!findings.ignored.empty()) {
    for (std::size_t i = 0; i < kAspectCount; ++i) ignored[i] += findings.ignored.contains(static_cast<Aspect>(i));
  }
  uncompared += findings.uncompared;
  uncomparedConstants += findings.uncomparedConstants;
  findings.changes.clear();
  findings.ignored = {};
  findings.uncompared = findings.uncomparedConstants = 0;
}

}  // namespace opdiff
