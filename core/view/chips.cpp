#include "core/view/chips.h"

#include <algorithm>

namespace opdiff {
namespace {

// Up to this size a graph has room to show exactly where each control edge ends, and its inputs as boxes.
constexpr std::size_t kRoomyUnits = 300;
constexpr std::size_t kMostChipsOnHost = 8;

class ChipRules {
 public:
  ChipRules(const UnionGraph& graph, bool isTopLevel)
      : graph_(graph), isRoomy_(graph.size() <= kRoomyUnits), isTopLevel_(isTopLevel), dataInputs_(graph.size()) {
    for (const Arc& arc : graph.arcs()) dataInputs_[arc.to] += arc.control ? 0 : 1;
  }

  bool startsChain(UnitId unit) const {
    const bool isLeaf = isOfClass(unit, OpClass::kConstant) || isOfClass(unit, OpClass::kParameter);
    return isLeaf && dataInputs_[unit] == 0 && fitsOnUsers(unit) && !isMainInput(unit);
  }

  // The adapter that continues a chain, or kNone.
  UnitId next(UnitId unit) const {
    const auto isData = [](const Arc& arc) { return !arc.control; };
    if (std::ranges::count_if(graph_.outputs(unit), isData) != 1) return kNone;
    const UnitId user = std::ranges::find_if(graph_.outputs(unit), isData)->to;
    const bool isAlike = graph_.unit(user).status == graph_.unit(unit).status &&
                         sidesOf(graph_.unit(user).nodes) == sidesOf(graph_.unit(unit).nodes);
    return isAlike && isOfClass(user, OpClass::kAdapter) && dataInputs_[user] == 1 && fitsOnUsers(user) ? user : kNone;
  }

 private:
  bool isOfClass(UnitId unit, OpClass opClass) const {
    return std::ranges::all_of(kSides, [&](Side side) {
      const NodeId node = graph_.unit(unit).nodes[side];
      return node == kNone || graph_.viewed().node({side, node}).opClass == opClass;
    });
  }

  bool fitsOnUsers(UnitId unit) const {
    if (isRoomy_ && std::ranges::any_of(graph_.inputs(unit), &Arc::control)) return false;
    SideMask used = 0;
    for (const Arc& arc : graph_.outputs(unit)) {
      if (arc.control && isRoomy_) return false;
      if (arc.control) continue;
      if (dataInputs_[arc.to] > kMostChipsOnHost || graph_.node(arc.to).opClass == OpClass::kElement) return false;
      used |= sidesOf(arc.edges);
    }
    return used == sidesOf(graph_.unit(unit).nodes);
  }

  // What flows through a model enters its first op's first slot; weights enter the others, or are read first.
  bool isMainInput(UnitId unit) const {
    if (!isRoomy_ || !isTopLevel_ || graph_.node(unit).opClass != OpClass::kParameter) return false;
    // Numbered parameters are weights as often as not, and those have several users.
    if (graph_.node(unit).position >= 0 && graph_.outputs(unit).size() > 1) return false;
    return std::ranges::any_of(graph_.outputs(unit), [&](const Arc& arc) {
      return graph_.inputs(arc.to).front().from == unit && graph_.node(arc.to).opClass != OpClass::kAdapter;
    });
  }

  const UnionGraph& graph_;
  bool isRoomy_;
  bool isTopLevel_;
  std::vector<std::uint32_t> dataInputs_;
};

}  // namespace

Chips::Chips(const UnionGraph& graph, bool isTopLevel) : graph_(&graph), tail_(graph.size(), kNone) {
  const ChipRules rules(graph, isTopLevel);
  std::vector<UnitId> chain;
  for (UnitId leaf = 0; leaf < graph.size(); ++leaf) {
    if (!rules.startsChain(leaf)) continue;
    chain.clear();
    for (UnitId unit = leaf; unit != kNone; unit = rules.next(unit)) chain.push_back(unit);
    for (const UnitId unit : chain) tail_[unit] = chain.back();
  }
}

std::vector<UnitId> Chips::chainOf(UnitId tail) const {
  std::vector<UnitId> chain{tail};
  for (auto inputs = graph_->inputs(tail); !inputs.empty() && !inputs.front().control;) {
    chain.push_back(inputs.front().from);
    inputs = graph_->inputs(chain.back());
  }
  return chain;
}

UnitId Chips::hostOf(UnitId unit, Side side) const {
  if (!isChip(unit)) return unit;
  UnitId host = kNone;
  for (const Arc& arc : graph_->outputs(tail_[unit])) {
    if (arc.control) continue;
    if (arc.edges[side] != kNone) return arc.to;
    if (host == kNone) host = arc.to;
  }
  return host;
}

NodeId leafOfChip(const Module& module, NodeId tail) {
  NodeId leaf = tail;
  while (!module.dataInputs(leaf).empty()) leaf = module.dataInputs(leaf).front().producer;
  return leaf;
}

std::vector<NodeId> chainFrom(const Module& module, NodeId node) {
  constexpr std::size_t kLongestChain = 16;
  std::vector<NodeId> chain{node};
  while (chain.size() < kLongestChain) {
    const std::span<const EdgeId> outputs = module.outputs(chain.back());
    const auto data = std::ranges::find_if(outputs, [&](EdgeId edge) { return !module.edge(edge).isControl(); });
    if (data == outputs.end()) break;
    chain.push_back(module.edge(*data).consumer);
  }
  return chain;
}

}  // namespace opdiff
