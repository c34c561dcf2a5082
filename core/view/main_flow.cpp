#include "core/view/main_flow.h"

#include <map>

#include "core/diff/plumbing.h"

namespace opdiff {
namespace {

using BoxPair = std::pair<BoxId, BoxId>;

constexpr int kLongestSupply = 16;
// A skip connection may be cropped or converted before it is joined.
constexpr int kLongestWayToJoin = 4;

// The graph that only this node calls, whose nodes stand in its place. Else kNone.
GraphId inlineGraphOf(const Module& module, NodeId node) {
  if (module.node(node).opClass != OpClass::kCall || module.callees(node).size() != 1) return kNone;
  const GraphId graph = module.callees(node).front().graph;
  return module.callers(graph).size() == 1 ? graph : kNone;
}

// The same value on the other side of such a call's border. Its node is kNone if it crosses none.
ValueRef acrossBorder(const Module& module, ValueRef value) {
  if (const GraphId graph = inlineGraphOf(module, value.node); graph != kNone) {
    const std::int32_t index = value.member >= 0 ? value.member : value.port;
    return index >= 0 && index < std::ssize(module.results(graph)) ? module.results(graph)[index] : ValueRef();
  }
  const Node& node = module.node(value.node);
  const std::span<const NodeId> callers = module.callers(node.graph);
  if (node.opClass != OpClass::kParameter || callers.empty() || inlineGraphOf(module, callers.front()) == kNone)
    return {};
  const std::span<const Edge> operands = module.dataInputs(callers.front());
  return node.position >= 0 && node.position < std::ssize(operands) ? operands[node.position].source() : ValueRef();
}

struct BoxFlow {
  EdgeId first = kNone;
  bool isSkip = false;
};

using BoxFlows = std::map<BoxPair, BoxFlow>;

class FlowFinder {
 public:
  FlowFinder(Side side, std::span<const BoxId> boxOfPart, const View& view)
      : side_(side),
        boxOfPart_(boxOfPart),
        view_(view),
        module_(view.viewed.module(side)),
        outline_(*view.viewed.outline) {}

  // From each box to each later one of its level that it feeds.
  BoxFlows flows() const {
    BoxFlows flows;
    for (const Edge& edge : module_.edges()) {
      const NodeId source = flowSourceOf(view_.viewed, side_, edge);
      if (source == kNone || boxOf(source) == boxOf(edge.consumer)) continue;
      const BoxPair around = view_.siblingsAround(boxOf(source), boxOf(edge.consumer));
      const BoxPair ends(shownFor(around.first), shownFor(around.second));
      if (ends.first >= ends.second || !takesPart(ends.first) || !takesPart(ends.second)) continue;
      BoxFlow& flow = flows.try_emplace(ends, BoxFlow{module_.idOf(edge)}).first->second;
      flow.isSkip = flow.isSkip || isSkipConnection(edge, partAt(ends.first), partAt(ends.second));
    }
    return flows;
  }

 private:
  BoxId boxOf(NodeId node) const { return boxOfPart_[outline_.partOf({side_, node})]; }
  const Part& partAt(BoxId box) const { return outline_.part(view_.folds[view_.boxes[box].fold].part); }

  bool takesPart(BoxId box) const {
    const PartKind kind = partAt(box).kind;
    return includes(view_.boxes[box].sides, side_) && (kind == PartKind::kInputs || !standsApart(kind));
  }

  // A block that this side lacks may hold a few of its nodes, which follow the block before it.
  BoxId shownFor(BoxId box) const {
    const BoxId first = view_.levels[view_.boxes[box].level].firstBox;
    while (box > first && !includes(view_.boxes[box].sides, side_)) --box;
    return box;
  }

  // The first op with several operands that the edge leads to, also in a fusion.
  NodeId joinAfter(const Edge* edge) const {
    for (int step = 0; step < kLongestWayToJoin; ++step) {
      NodeId node = edge->consumer;
      if (module_.node(node).opClass == OpClass::kFusion && !module_.callees(node).empty()) {
        const std::vector<NodeId>& parameters = module_.graph(module_.callees(node).front().graph).parameters;
        if (edge->isControl() || edge->slot >= std::ssize(parameters)) break;
        node = parameters[edge->slot];
      } else if (module_.dataInputs(node).size() > 1) {
        break;
      }
      if (node == kNone || module_.outputs(node).empty()) break;
      edge = &module_.edge(module_.outputs(node).front());
    }
    return edge->consumer;
  }

  // As in a U-Net: an activation is concatenated with a later one, or added to one between convolutions. Residual sums
  // round other layers, and what the gradients read, would only clutter.
  bool isSkipConnection(const Edge& edge, const Part& from, const Part& to) const {
    if (from.phase != to.phase || to.phase > Phase::kForward || (to.kinds & setOf(TellingOp::kUpdate)) != 0)
      return false;
    const Node& join = module_.node(joinAfter(&edge));
    if (join.law == Law::kSum) return (from.kinds & to.kinds & setOf(TellingOp::kConvolution)) != 0;
    return (to.kinds & setOf(TellingOp::kConcatenation)) != 0 && from.kind != PartKind::kInputs &&
           tellingOpOf(join) == TellingOp::kConcatenation;
  }

  Side side_;
  std::span<const BoxId> boxOfPart_;
  const View& view_;
  const Module& module_;
  const Outline& outline_;
};

BoxFlows thinned(const BoxFlows& flows) {
  std::map<BoxId, BoxId> nearestSources;
  for (const auto& [ends, flow] : flows) nearestSources[ends.second] = ends.first;
  BoxFlows kept;
  for (const auto& [to, from] : nearestSources) kept[{from, to}] = flows.at({from, to});
  for (const auto& [ends, flow] : flows) {
    const auto next = kept.lower_bound({ends.first, 0});
    if (flow.isSkip || next == kept.end() || next->first.first != ends.first) kept[ends] = flow;
  }
  return kept;
}

}  // namespace

NodeId flowSourceOf(const ViewedModules& viewed, Side side, const Edge& edge) {
  const Module& module = viewed.module(side);
  const Outline& outline = *viewed.outline;
  // These are followed from their far ends.
  if (edge.isControl() || module.node(edge.consumer).opClass == OpClass::kElement ||
      inlineGraphOf(module, edge.consumer) != kNone)
    return kNone;
  ValueRef value = edge.source();
  NodeId source = value.node;
  for (int step = 0; step < kLongestSupply; ++step) {
    const Node& node = module.node(value.node);
    if (outline.part(outline.partOf({side, value.node})).kind == PartKind::kInputs) return value.node;
    if (const ValueRef across = acrossBorder(module, value); across.node != kNone) {
      value = across;
      source = value.node;
      continue;
    }
    if (!onlySupplies(node)) break;
    if (module.dataInputs(value.node).empty()) return kNone;
    value = module.dataInputs(value.node).front().source();
    if (node.opClass != OpClass::kElement) continue;
    value.member = node.position;
    source = value.node;
  }
  return source;
}

void addMainFlow(std::span<const BoxId> boxOfPart, View& view) {
  std::map<BoxPair, Sided<EdgeId>> edges;
  for (const Side side : kSides) {
    if (!view.viewed.modules[side]) continue;
    for (const auto& [ends, flow] : thinned(FlowFinder(side, boxOfPart, view).flows()))
      edges.try_emplace(ends, Sided<EdgeId>{kNone, kNone}).first->second[side] = flow.first;
  }
  for (Level& level : view.levels) {
    if (!level.holdsParts) continue;
    level.firstEdge = static_cast<ViewEdgeId>(view.edges.size());
    for (auto at = edges.lower_bound({level.firstBox, 0}); at != edges.end() && at->first.first < level.endBox; ++at)
      view.edges.push_back({.from = at->first.first, .to = at->first.second, .pair = at->second});
    level.endEdge = static_cast<ViewEdgeId>(view.edges.size());
  }
}

}  // namespace opdiff
