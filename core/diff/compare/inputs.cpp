#include "core/diff/compare/inputs.h"

#include <absl/container/flat_hash_set.h>

#include "core/diff/fingerprints.h"
#include "core/graph/borders.h"
#include "core/graph/tensor.h"

namespace opdiff {
namespace {

std::string sourceText(const Module& module, const Edge& edge) {
  const Node& producer = module.node(edge.producer);
  // A capture is named after its first use, whichever variable it is.
  if (producer.captured != kNone) return capturedName(module, producer.captured);
  std::string text = capturedName(module, edge.producer);
  if (edge.port == Edge::kUnknownPort) return text.append(":").append(edge.portName.view());
  return edge.port == 0 ? text : text + ":" + std::to_string(edge.port);
}

}  // namespace

std::string capturedName(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  const Attribute* value = node.opClass == OpClass::kParameter ? module.findAttribute(id, "value") : nullptr;
  if (value == nullptr || value->tensor == kNone) return node.name.str();
  // Where a name repeats, the node's number tells which is meant.
  const std::string& name = module.tensor(value->tensor)->name;
  return node.name.view().starts_with(name) ? node.name.str() : name;
}

bool InputComparer::reordersCaptures(NodePair calls) {
  Edges edges;
  Sided<std::span<const NodeId>> parameters;
  for (const Side side : kSides) {
    const Module& module = matching_.module(side);
    if (module.node(calls[side]).opClass != OpClass::kCall || module.callees(calls[side]).size() != 1) return false;
    edges[side] = module.dataInputs(calls[side]);
    parameters[side] = module.graph(module.callees(calls[side]).front().graph).parameters;
    if (edges[side].size() != parameters[side].size() || edges[side].size() != edges[kBefore].size()) return false;
  }
  hashSources(edges);
  bool hasMoved = false;
  for (std::size_t slot = 0; slot < edges[kBefore].size(); ++slot) {
    const NodeId partner = matching_.partner(kBefore, parameters[kBefore][slot]);
    if (partner == kNone) return false;
    const Node& after = matching_.module(kAfter).node(partner);
    const auto newSlot = static_cast<std::size_t>(after.position);
    if (newSlot >= parameters[kAfter].size() || parameters[kAfter][newSlot] != partner ||
        sources_[kAfter][newSlot] != sources_[kBefore][slot])
      return false;
    if (newSlot == slot) continue;
    if (after.captured == kNone || matching_.module(kBefore).node(parameters[kBefore][slot]).captured == kNone)
      return false;
    hasMoved = true;
  }
  return hasMoved;
}

bool InputComparer::isMirrorImage(NodePair pair) {
  const auto [before, after] = matching_.modules();
  const Sided<Law> laws{before->node(pair[kBefore]).law, after->node(pair[kAfter]).law};
  if (!isOrdering(laws[kBefore]) || laws[kBefore] == laws[kAfter] ||
      unmirrored(laws[kBefore]) != unmirrored(laws[kAfter]))
    return false;
  hashSources({before->dataInputs(pair[kBefore]), after->dataInputs(pair[kAfter])});
  std::ranges::reverse(sources_[kAfter]);
  return sources_[kBefore].size() == 2 && sources_[kBefore] == sources_[kAfter];
}

// False if the operands feed no slots that have partners, and are to be compared as they stand.
bool InputComparer::compareThroughSlots(NodePair pair, const Edges& edges, Findings& findings) {
  const SlotGroupId group = matching_.slots(kBefore).ofOperands(pair[kBefore]);
  if (group == kNone || matching_.slotGroupPartner(kBefore, group) == kNone) return false;
  Edges slotted;
  Sided<std::uint32_t> firsts{};
  for (const Side side : kSides) {
    slotted[side] = matching_.slots(side).operandsIn(pair[side]);
    firsts[side] =
        slotted[side].empty() ? ownOperands(matching_.module(side), pair[side]).size() : slotted[side][0].slot;
  }
  // Otherwise the two differ in their callees or in their other operands anyway.
  if (!renumbering_.arePartners({group, matching_.slots(kAfter).ofOperands(pair[kAfter])}) ||
      firsts[kBefore] != firsts[kAfter])
    return false;
  const auto compare = [&](Mismatch at) {
    if (at[kBefore] == kNone || at[kAfter] == kNone || sources_[kBefore][at[kBefore]] != sources_[kAfter][at[kAfter]])
      findings.changes.push_back(describe(ChangeKind::kInputs, edges, at));
  };
  const std::uint32_t first = firsts[kBefore];
  for (std::uint32_t i = 0; i < first; ++i) compare({i, i});
  for (Mismatch at : renumbering_.aligned(group)) {
    for (const Side side : kSides) at[side] = at[side] < slotted[side].size() ? first + at[side] : kNone;
    if (at[kBefore] != kNone || at[kAfter] != kNone) compare(at);
  }
  for (Mismatch at{first + static_cast<std::uint32_t>(slotted[kBefore].size()),
                   first + static_cast<std::uint32_t>(slotted[kAfter].size())};
       at[kBefore] < edges[kBefore].size() || at[kAfter] < edges[kAfter].size(); ++at[kBefore], ++at[kAfter]) {
    compare({at[kBefore] < edges[kBefore].size() ? at[kBefore] : kNone,
             at[kAfter] < edges[kAfter].size() ? at[kAfter] : kNone});
  }
  return true;
}

void InputComparer::compareData(NodePair pair, Findings& findings) {
  const auto [before, after] = matching_.modules();
  const Edges edges{before->dataInputs(pair[kBefore]), after->dataInputs(pair[kAfter])};
  hashSources(edges);
  if (compareThroughSlots(pair, edges, findings) || sources_[kBefore] == sources_[kAfter]) return;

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
      const SlotId slot = side == kBefore ? matching_.slots(side).readBy(edge) : kNone;
      const Hash port = slot == kNone ? portHash(edge) : renumbering_.newIndex(slot);
      sources_[side].push_back(mixHash(old == kNone ? firstAdded + edge.producer : old, port));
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
