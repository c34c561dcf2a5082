#include "core/view/chips.h"

#include <algorithm>

#include "core/graph/wrappers.h"

namespace opdiff {
namespace {

// Up to this size a graph has room to show exactly where each control edge ends, and its inputs as boxes.
constexpr std::size_t kRoomyNodes = 300;
constexpr std::size_t kMostChipsOnHost = 8;

class ChipRules {
 public:
  ChipRules(const UnionGraph& graph, bool isTopLevel, const std::vector<bool>& isHiddenScale)
      : graph_(graph), isRoomy_(graph.size() <= kRoomyNodes), isTopLevel_(isTopLevel), dataInputs_(graph.size()) {
    for (const UnionEdge& edge : graph.edges())
      dataInputs_[edge.to] += edge.control || isHiddenScale[edge.from] ? 0 : 1;
  }

  bool startsChain(UnionNodeId node) const {
    const bool isLeaf = graph_.isOfClass(node, OpClass::kConstant) || graph_.isOfClass(node, OpClass::kParameter);
    return isLeaf && dataInputs_[node] == 0 && fitsOnUsers(node) && !isMainInput(node);
  }

  // The adapter that continues a chain, or kNone.
  UnionNodeId next(UnionNodeId node) const {
    if (const UnionNodeId wrapper = soleWrapperOf(node); wrapper != kNone) return wrapper;
    const auto isData = [](const UnionEdge& edge) { return !edge.control; };
    if (std::ranges::count_if(graph_.outputs(node), isData) != 1) return kNone;
    const UnionNodeId user = std::ranges::find_if(graph_.outputs(node), isData)->to;
    const bool isAlike = graph_.node(user).status == graph_.node(node).status &&
                         sidesOf(graph_.node(user).pair) == sidesOf(graph_.node(node).pair);
    return isAlike && graph_.isOfClass(user, OpClass::kAdapter) && dataInputs_[user] == 1 && fitsOnUsers(user) ? user
                                                                                                               : kNone;
  }

 private:
  bool leadsToWrapper(const UnionEdge& edge) const {
    const NodeRef user = latestOf(graph_.node(edge.to).pair);
    return !edge.control && isWrapper(graph_.viewed().module(user.side), user.node);
  }

  // The wrapper that alone reads it, on the sides that have the wrapper. Else kNone.
  UnionNodeId soleWrapperOf(UnionNodeId node) const {
    const auto wraps = [this](const UnionEdge& edge) { return leadsToWrapper(edge); };
    const std::span<const UnionEdge> outputs = graph_.outputs(node);
    const auto found = std::ranges::find_if(outputs, wraps);
    if (found == outputs.end() || dataInputs_[found->to] != 1 || graph_.inputs(found->to).front().from != node ||
        !fitsOnUsers(found->to))
      return kNone;
    const auto isRival = [&](const UnionEdge& edge) {
      return &edge != &*found && (wraps(edge) || (sidesOf(edge.pair) & sidesOf(found->pair)) != 0);
    };
    return std::ranges::any_of(outputs, isRival) ? kNone : found->to;
  }

  bool fitsOnUsers(UnionNodeId node) const {
    if (isRoomy_ && std::ranges::any_of(graph_.inputs(node), &UnionEdge::control)) return false;
    SideMask used = 0;
    for (const UnionEdge& edge : graph_.outputs(node)) {
      if (edge.control && isRoomy_) return false;
      if (edge.control) continue;
      if (dataInputs_[edge.to] > kMostChipsOnHost || graph_.latestNode(edge.to).opClass == OpClass::kElement)
        return false;
      used |= sidesOf(edge.pair);
    }
    return used == sidesOf(graph_.node(node).pair);
  }

  // What flows through a model enters its first op's first slot; weights enter the others, or are read first.
  bool isMainInput(UnionNodeId node) const {
    if (!isRoomy_ || !isTopLevel_ || graph_.latestNode(node).opClass != OpClass::kParameter) return false;
    // Numbered parameters are weights as often as not, and those have several users.
    const auto isPlainUse = [this](const UnionEdge& edge) { return !leadsToWrapper(edge); };
    if (graph_.latestNode(node).position >= 0 && std::ranges::count_if(graph_.outputs(node), isPlainUse) > 1)
      return false;
    return std::ranges::any_of(graph_.outputs(node), [&](const UnionEdge& edge) {
      return graph_.inputs(edge.to).front().from == node && graph_.latestNode(edge.to).opClass != OpClass::kAdapter;
    });
  }

  const UnionGraph& graph_;
  bool isRoomy_;
  bool isTopLevel_;
  std::vector<std::uint32_t> dataInputs_;
};

bool isUnchangedScale(const UnionGraph& graph, UnionNodeId node) {
  const UnionNode& own = graph.node(node);
  if (own.status == NodeStatus::kChanged || !graph.isOfClass(node, OpClass::kConstant) || !graph.inputs(node).empty() ||
      graph.outputs(node).empty())
    return false;
  return std::ranges::all_of(kSides, [&](Side side) {
    return own.pair[side] == kNone || isScale(graph.viewed().module(side), own.pair[side]);
  });
}

}  // namespace

Chips::Chips(const UnionGraph& graph, bool isTopLevel)
    : graph_(&graph), tail_(graph.size(), kNone), isHiddenScale_(graph.size()) {
  for (UnionNodeId node = 0; node < graph.size(); ++node) {
    isHiddenScale_[node] = isUnchangedScale(graph, node);
    if (isHiddenScale_[node]) tail_[node] = node;
  }
  const ChipRules rules(graph, isTopLevel, isHiddenScale_);
  std::vector<UnionNodeId> chain;
  for (UnionNodeId leaf = 0; leaf < graph.size(); ++leaf) {
    if (isHiddenScale_[leaf] || !rules.startsChain(leaf)) continue;
    chain.clear();
    for (UnionNodeId node = leaf; node != kNone; node = rules.next(node)) chain.push_back(node);
    for (const UnionNodeId node : chain) tail_[node] = chain.back();
  }
}

std::vector<UnionNodeId> Chips::chainOf(UnionNodeId tail) const {
  std::vector<UnionNodeId> chain{tail};
  for (auto inputs = graph_->inputs(tail); !inputs.empty() && !inputs.front().control;) {
    chain.push_back(inputs.front().from);
    inputs = graph_->inputs(chain.back());
  }
  return chain;
}

UnionNodeId Chips::hostOf(UnionNodeId node, Side side) const {
  if (!isChip(node)) return node;
  UnionNodeId host = kNone;
  for (const UnionEdge& edge : graph_->outputs(tail_[node])) {
    if (edge.control) continue;
    if (host == kNone || edge.pair[side] != kNone) host = edge.to;
    if (edge.pair[side] != kNone) break;
  }
  // A weight's scale is read by a chip.
  return isHiddenScale(node) && host != kNone ? hostOf(host, side) : host;
}

NodeId leafOfChip(const Module& module, NodeId tail) {
  NodeId leaf = tail;
  while (!module.dataInputs(leaf).empty()) leaf = module.dataInputs(leaf).front().producer;
  return leaf;
}

bool goesWithBox(const Module& module, NodeId node, bool isChip) { return isChip || isScale(module, node); }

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
