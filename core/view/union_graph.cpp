#include "core/view/union_graph.h"

#include <algorithm>
#include <tuple>

#include "core/view/hidden_ops.h"

namespace opdiff {
namespace {

// One side's edge into the node at hand.
struct Input {
  UnionNodeId from;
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

UnionGraph::UnionGraph(const ViewedModules& viewed, const Sided<GraphId>& graphs, const ViewOptions& options,
                       PartId part)
    : viewed_(&viewed) {
  addNodes(graphs, part);
  std::vector<UnionEdge> edges = listEdges(options.controlEdges);
  if (!options.hiddenOps.empty()) hideOps(options, edges);
  std::vector<Grouped<UnionEdge>::Keyed> keyed;
  keyed.reserve(edges.size());
  for (const UnionEdge& edge : std::exchange(edges, {})) keyed.emplace_back(edge.to, edge);
  inputs_ = Grouped<UnionEdge>(size(), keyed);
  for (auto& [key, edge] : keyed) key = edge.from;
  outputs_ = Grouped<UnionEdge>(size(), keyed);
}

bool UnionGraph::isOfClass(UnionNodeId id, OpClass opClass) const {
  return std::ranges::all_of(kSides, [&](Side side) {
    const NodeId own = nodes_[id].pair[side];
    return own == kNone || viewed_->node({side, own}).opClass == opClass;
  });
}

bool UnionGraph::isDead(UnionNodeId id) const {
  return isOfClass(id, OpClass::kConstant) && std::ranges::all_of(kSides, [&](Side side) {
           const NodeId own = nodes_[id].pair[side];
           if (own == kNone) return true;
           const Module& module = viewed_->module(side);
           const Node& node = module.node(own);
           return module.outputs(own).empty() && !node.isFetched && !node.isExported &&
                  std::ranges::count(module.graph(node.graph).roots, own) == 0;
         });
}

int UnionGraph::writtenNodes(UnionNodeId id, Side side) const {
  const NodeId own = nodes_[id].pair[side];
  return own != kNone && !viewed_->node({side, own}).synthetic ? 1 : 0;
}

void UnionGraph::addNodes(const Sided<GraphId>& graphs, PartId part) {
  for (const Side side : kSides) {
    if (graphs[side] == kNone) continue;
    const std::vector<NodeId>& ids = viewed_->module(side).graph(graphs[side]).nodes;
    if (ids.empty()) continue;
    const auto [first, last] = std::ranges::minmax(ids);
    firstNode_[side] = first;
    idOf_[side].assign(last - first + 1, kNone);
    for (const NodeId id : ids) {
      const NodeRef ref{side, id};
      if (part != kNone && viewed_->outline->partOf(ref) != part) continue;
      UnionNodeId joined = side == kAfter ? idOf({kBefore, viewed_->pairOf(ref)[kBefore]}) : kNone;
      if (joined == kNone) {
        joined = static_cast<UnionNodeId>(nodes_.size());
        nodes_.push_back({.status = viewed_->status(ref)});
      }
      nodes_[joined].pair[side] = id;
      nodes_[joined].hasChangesInside |= viewed_->changesInside(ref) > 0;
      nodes_[joined].standsForChangedVariable |= viewed_->changedVariableOf(ref) != kNone;
      idOf_[side][id - first] = joined;
    }
  }
}

UnionEdge UnionGraph::edgeOf(const Sided<const Edge*>& pair, UnionNodeId to) const {
  UnionEdge edge{.to = to, .priority = pair[kAfter] ? EdgePriority::kHigh : EdgePriority::kLow};
  for (const Side side : kSides) {
    if (!pair[side]) continue;
    edge.from = idOf({side, pair[side]->producer});
    edge.pair[side] = viewed_->module(side).idOf(*pair[side]);
    edge.control = pair[side]->isControl();
  }
  if (latestNode(edge.from).opClass == OpClass::kLoopBack) edge.priority = EdgePriority::kLoopBack;
  return edge;
}

std::vector<UnionEdge> UnionGraph::listEdges(bool withControlEdges) const {
  std::vector<UnionEdge> edges;
  std::vector<Input> inputs;
  for (UnionNodeId to = 0; to < size(); ++to) {
    inputs.clear();
    for (const Side side : kSides) {
      if (nodes_[to].pair[side] == kNone) continue;
      const Module& module = viewed_->module(side);
      const NodeId own = nodes_[to].pair[side];
      for (const Edge& edge : withControlEdges ? module.inputs(own) : module.dataInputs(own)) {
        if (const UnionNodeId from = idOf({side, edge.producer}); from != kNone) inputs.push_back({from, &edge, side});
      }
    }
    for (const Sided<const Edge*>& pair : pairInputs(inputs)) edges.push_back(edgeOf(pair, to));
  }
  return edges;
}

void UnionGraph::hideOps(const ViewOptions& options, std::vector<UnionEdge>& edges) {
  std::vector<bool> wantsHidden(size());
  for (UnionNodeId node = 0; node < size(); ++node) {
    wantsHidden[node] = std::ranges::all_of(kSides, [&](Side side) {
      const NodeId own = nodes_[node].pair[side];
      return own == kNone || options.hiddenOps.contains(viewed_->node({side, own}).op.view());
    });
  }
  const auto keep = [&](const std::optional<NodeRef>& ref) {
    if (ref && idOf(*ref) != kNone) wantsHidden[idOf(*ref)] = false;
  };
  keep(options.focus);
  keep(options.pathEnd);
  for (const Opening& opening : options.openings) keep(opening.node);
  if (options.isolation) {
    for (const NodePair& pair : options.isolation->nodes) keep(latestOf(pair));
  }

  const std::vector<UnionNodeId> newId = removeNodes(wantsHidden, edges);
  std::vector<UnionNode> kept;
  for (UnionNodeId node = 0; node < size(); ++node) {
    if (newId[node] != kNone) kept.push_back(nodes_[node]);
    for (const Side side : kSides) {
      if (nodes_[node].pair[side] != kNone) idOf_[side][nodes_[node].pair[side] - firstNode_[side]] = newId[node];
      if (newId[node] == kNone) hiddenNodes_[side] += writtenNodes(node, side);
    }
  }
  nodes_ = std::move(kept);
}

}  // namespace opdiff
