#include "core/diff/compare/inputs.h"

#include <absl/container/flat_hash_set.h>

#include "core/diff/fingerprints.h"

namespace opdiff {
namespace {

std::string sourceText(const Module& module, const Edge& edge) {
  const Node& producer = module.node(edge.producer);
  // A capture is named after its first use, whichever variable it is.
  if (producer.captured != kNone) {
    const std::string name = module.node(producer.captured).name.str();
    return producer.detail.view().starts_with(name) ? name : producer.detail.str() + " (" + name + ")";
  }
  std::string text = producer.name.str();
  if (edge.port == Edge::kUnknownPort) return text.append(":").append(edge.portName.view());
  return edge.port == 0 ? text : text + ":" + std::to_string(edge.port);
}

}  // namespace

void InputComparer::compareData(NodePair pair, Findings& findings) {
  const auto [before, after] = matching_.modules();
  const Edges edges{before->dataInputs(pair[kBefore]), after->dataInputs(pair[kAfter])};
  hashSources(edges);
  if (sources_[kBefore] == sources_[kAfter]) return;

  std::vector<Mismatch> mismatches = alignedMismatches(sources_);
  if (before->node(pair[kBefore]).commutative && after->node(pair[kAfter]).commutative) {
    std::vector<Mismatch> unordered = unorderedMismatches(sources_);
    if (unordered.size() < mismatches.size()) {
      recordDifference(rules_, Aspect::kOperandOrder, findings, [] { return Change{ChangeKind::kOperandOrder}; });
      if (rules_.ignores(Aspect::kOperandOrder)) mismatches = std::move(unordered);
    }
  }
  for (const Mismatch& mismatch : mismatches)
    findings.changes.push_back(describe(ChangeKind::kInputs, edges, mismatch));
}

void InputComparer::compareControl(NodePair pair, Findings& findings) {
  const auto [before, after] = matching_.modules();
  const Edges edges{before->controlInputs(pair[kBefore]), after->controlInputs(pair[kAfter])};
  hashSources(edges);
  if (sources_[kBefore] == sources_[kAfter]) return;

  for (const Side side : kSides) {
    const std::vector<Hash>& others = sources_[otherSide(side)];
    const absl::flat_hash_set<Hash> kept(others.begin(), others.end());
    for (std::uint32_t i = 0; i < edges[side].size(); ++i) {
      if (kept.contains(sources_[side][i])) continue;
      recordDifference(rules_, Aspect::kControl, findings,
                       [&] { return describe(ChangeKind::kControl, edges, oriented(side, i, kNone)); });
    }
  }
}

void InputComparer::hashSources(const Edges& edges) {
  // A producer goes by its number before, or if it was added by a number above all those.
  const Hash firstAdded = matching_.module(kBefore).nodes().size();
  for (const Side side : kSides) {
    sources_[side].clear();
    for (const Edge& edge : edges[side]) {
      const NodeId old = side == kBefore ? edge.producer : matching_.partner(kAfter, edge.producer);
      sources_[side].push_back(mixHash(old == kNone ? firstAdded + edge.producer : old, portHash(edge)));
    }
  }
}

Change InputComparer::describe(ChangeKind kind, const Edges& edges, Mismatch mismatch) {
  Change change{kind};
  for (const Side side : kSides) {
    if (mismatch[side] == kNone) continue;
    const Edge& edge = edges[side][mismatch[side]];
    changedEdges_[side][matching_.module(side).idOf(edge)] = true;
    change.values[side] = sourceText(matching_.module(side), edge);
    if (!edge.isControl()) change.key = std::to_string(edge.slot);
  }
  return change;
}

}  // namespace opdiff
