#include "core/view/union_graph.h"

#include <algorithm>
#include <tuple>

#include "core/view/hidden_ops.h"

namespace opdiff {
namespace {

// One side's edge into the unit at hand.
struct Input {
  UnitId from;
  const Edge* edge;
  Side side;

  auto source() const { return std::tuple(edge->isControl(), from, portKeyOf(*edge)); }
};

// Pairs the nth edge from a source on one side with the nth on the other, and returns them by slot.
std::vector<Sided<const Edge*>> pairInputs(std::vector<Input>& inputs) {
  std::ranges::sort(inputs, {}, [](const Input& input) { return std::tuple(input.source(), input.side, input.edge); });
  std::vector<Sided<const Edge*>> pairs;
  std::size_t unpaired = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (i == 0 || inputs[i].source() != inputs[i - 1].source()) unpaired = pairs.size();
    if (inputs[i].side == kBefore || unpaired == pairs.size()) pairs.push_back({nullptr, nullptr});
    (inputs[i].side == kBefore ? pairs.back() : pairs[unpaired++])[inputs[i].side] = inputs[i].edge;
  }
  std::ranges::stable_sort(pairs, {}, [](const Sided<const Edge*>& pair) {
    return static_cast<std::uint32_t>((pair[kAfter] ? pair[kAfter] : pair[kBefore])->slot);  // control edges last
  });
  return pairs;
}

}  // namespace

UnionGraph::UnionGraph(const ViewedModules& viewed, const Sided<GraphId>& graphs, const ViewOptions& options)
    : viewed_(&viewed) {
  addUnits(graphs);
  std::vector<Arc> arcs = listArcs(options.controlEdges);
  if (!options.hiddenOps.empty()) hideOps(options, arcs);
  std::vector<Grouped<Arc>::Keyed> keyed;
  keyed.reserve(arcs.size());
  for (const Arc& arc : std::exchange(arcs, {})) keyed.emplace_back(arc.to, arc);
  inputs_ = Grouped<Arc>(size(), keyed);
  for (auto& [key, arc] : keyed) key = arc.from;
  outputs_ = Grouped<Arc>(size(), keyed);
}

int UnionGraph::writtenNodes(UnitId id, Side side) const {
  const NodeId own = units_[id].nodes[side];
  return own != kNone && !viewed_->node({side, own}).synthetic ? 1 : 0;
}

void UnionGraph::addUnits(const Sided<GraphId>& graphs) {
  for (const Side side : kSides) {
    if (graphs[side] == kNone) continue;
    unitOf_[side].assign(viewed_->module(side).nodes().size(), kNone);
    for (const NodeId id : viewed_->module(side).graph(graphs[side]).nodes) {
      const NodeRef ref{side, id};
      UnitId joined = side == kAfter ? unitOf({kBefore, viewed_->pairOf(ref)[kBefore]}) : kNone;
      if (joined == kNone) {
        joined = static_cast<UnitId>(units_.size());
        units_.push_back({.status = viewed_->status(ref)});
      }
      units_[joined].nodes[side] = id;
      units_[joined].hasChangesInside |= viewed_->changesInside(ref) > 0;
      units_[joined].standsForChangedVariable |= viewed_->changedVariableOf(ref) != kNone;
      unitOf_[side][id] = joined;
    }
  }
}

std::vector<Arc> UnionGraph::listArcs(bool withControlEdges) const {
  std::vector<Arc> arcs;
  std::vector<Input> inputs;
  for (UnitId to = 0; to < size(); ++to) {
    inputs.clear();
    for (const Side side : kSides) {
      if (units_[to].nodes[side] == kNone) continue;
      const Module& module = viewed_->module(side);
      const NodeId own = units_[to].nodes[side];
      for (const Edge& edge : withControlEdges ? module.inputs(own) : module.dataInputs(own)) {
        inputs.push_back({unitOf_[side][edge.producer], &edge, side});
      }
    }
    for (const Sided<const Edge*>& pair : pairInputs(inputs)) {
      Arc arc{.to = to, .priority = pair[kAfter] ? ArcPriority::kHigh : ArcPriority::kLow};
      for (const Side side : kSides) {
        if (!pair[side]) continue;
        arc.from = unitOf_[side][pair[side]->producer];
        arc.edges[side] = viewed_->module(side).idOf(*pair[side]);
        arc.control = pair[side]->isControl();
      }
      if (node(arc.from).opClass == OpClass::kLoopBack) arc.priority = ArcPriority::kLoopBack;
      arcs.push_back(arc);
    }
  }
  return arcs;
}

void UnionGraph::hideOps(const ViewOptions& options, std::vector<Arc>& arcs) {
  std::vector<bool> wantsHidden(size());
  for (UnitId unit = 0; unit < size(); ++unit) {
    wantsHidden[unit] = std::ranges::all_of(kSides, [&](Side side) {
      const NodeId own = units_[unit].nodes[side];
      return own == kNone || options.hiddenOps.contains(viewed_->node({side, own}).op.view());
    });
  }
  const auto keep = [&](const std::optional<NodeRef>& ref) {
    if (ref && unitOf(*ref) != kNone) wantsHidden[unitOf(*ref)] = false;
  };
  keep(options.focus);
  keep(options.pathEnd);
  for (const Opening& opening : options.openings) keep(opening.node);

  const std::vector<UnitId> newId = removeUnits(wantsHidden, arcs);
  std::vector<Unit> kept;
  for (UnitId unit = 0; unit < size(); ++unit) {
    if (newId[unit] != kNone) kept.push_back(units_[unit]);
    for (const Side side : kSides) {
      if (units_[unit].nodes[side] != kNone) unitOf_[side][units_[unit].nodes[side]] = newId[unit];
      if (newId[unit] == kNone) hiddenNodes_[side] += writtenNodes(unit, side);
    }
  }
  units_ = std::move(kept);
}

}  // namespace opdiff
