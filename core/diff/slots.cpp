#include "core/diff/slots.h"

#include <algorithm>

#include "core/graph/borders.h"

namespace opdiff {

// Joins the lists that share their numbers, by union and find. A list is pinned by any use that is not understood.
class SlotFinder {
 public:
  explicit SlotFinder(Slots& slots) : slots_(slots), module_(slots.module_) {}

  void run() {
    for (NodeId node = 0; node < module_.nodes().size(); ++node) joinAt(node);
    if (slots_.nodes_.empty()) return;
    for (GraphId graph = 0; graph < module_.graphs().size(); ++graph) joinAt(module_.graph(graph), graph);
    for (NodeId node = 0; node < module_.nodes().size(); ++node) pinUnknownUses(node);
    makeGroups();
    collectFeeders();
  }

 private:
  using ListId = std::uint32_t;
  struct List {
    ListId parent = 0;
    std::uint32_t size = 0;
    NodeId owner = kNone;
    bool isPinned = false;
    bool isUnwritten = false;
    SlotGroupId group = kNone;
  };
  struct OfGraph {
    ListId parameters = kNone;
    ListId captured = kNone;
    ListId results = kNone;
    bool hasOpaqueCaller = false;
    bool steersItself = false;
  };

  ListId find(ListId list) {
    while (lists_[list].parent != list) list = lists_[list].parent = lists_[lists_[list].parent].parent;
    return list;
  }

  ListId made(ListId& list, std::size_t size) {
    if (list != kNone) return list;
    list = static_cast<ListId>(lists_.size());
    lists_.push_back({list, static_cast<std::uint32_t>(size)});
    return list;
  }

  void pin(ListId list) {
    if (list != kNone) lists_[find(list)].isPinned = true;
  }

  // A list that is joined to none is pinned.
  void join(ListId one, ListId other, NodeId owner = kNone) {
    if (one == kNone || other == kNone) return pin(std::min(one, other));
    List& kept = lists_[find(one)];
    List& merged = lists_[find(other)];
    kept.isPinned |= merged.isPinned || merged.size != kept.size;
    kept.isUnwritten |= merged.isUnwritten;
    kept.owner = std::min({kept.owner, merged.owner, owner});
    merged.parent = kept.parent;
  }

  // Until makeGroups, these hold lists in the place of groups.
  Slots::OfNode& of(NodeId node) {
    if (slots_.nodes_.empty()) {
      slots_.nodes_.resize(module_.nodes().size());
      graphs_.resize(module_.graphs().size());
      isJoined_.resize(module_.edges().size());
    }
    return slots_.nodes_[node];
  }

  ListId membersOf(NodeId node) {
    const std::span<const Type* const> types = module_.types(node);
    return types.size() == 1 && types[0]->isTuple ? made(of(node).members, types[0]->members.size()) : kNone;
  }

  ListId operandsOf(NodeId node, std::uint32_t first) {
    of(node).firstOperand = first;
    of(node).operandCount = static_cast<std::uint32_t>(ownOperands(module_, node).size()) - first;
    return made(of(node).operands, of(node).operandCount);
  }

  // The edge hands its value whole to `receiver`.
  void joinMembers(const Edge& edge, NodeId receiver, NodeId owner) {
    const ListId given = membersOf(edge.producer);
    const ListId taken = membersOf(receiver);
    join(given, taken, owner);
    if (given != kNone) isJoined_[module_.idOf(edge)] = true;
  }

  void joinAt(NodeId id) {
    const Node& node = module_.node(id);
    const std::span<const Edge> inputs = module_.dataInputs(id);
    if (node.opClass == OpClass::kTuple) {
      // A graph joins the others.
      if (!node.isTerminator && node.law != Law::kCaptures) join(operandsOf(id, 0), membersOf(id));
    } else if (node.law == Law::kIdentity || node.law == Law::kBarrier) {
      if (inputs.size() == 1) joinMembers(inputs[0], id, node.law == Law::kBarrier ? id : kNone);
      if (inputs.size() > 1 && inputs.size() == module_.types(id).size() && module_.callees(id).empty())
        join(operandsOf(id, 0), made(of(id).ports, inputs.size()), id);
    } else if (!module_.callees(id).empty()) {
      joinCallees(id);
    }
  }

  void joinCallees(NodeId caller) {
    const std::span<const Callee> callees = module_.callees(caller);
    of(caller);
    if (joinSelfSteeredLoop(caller)) return;
    if (!isBound(module_, caller) || module_.node(caller).hasFixedNumbers) {
      for (const Callee& callee : callees) graphs_[callee.graph].hasOpaqueCaller = true;
      return pin(membersOf(caller));
    }
    const std::size_t operandCount = ownOperands(module_, caller).size();
    const bool shareOperands = std::ranges::all_of(callees, [&](const Callee& callee) {
      return callee.firstOperand == callees[0].firstOperand &&
             callee.firstOperand + ownParameters(module_, callee.graph).size() == operandCount;
    });
    for (const Callee& callee : callees) {
      const std::span<const NodeId> parameters = ownParameters(module_, callee.graph);
      const ListId taken = made(graphs_[callee.graph].parameters, parameters.size());
      join(shareOperands ? operandsOf(caller, callee.firstOperand) : kNone, taken, caller);
      const std::span<const Edge> arguments = argumentsOf(module_, caller, callee);
      for (std::size_t i = 0; i < arguments.size(); ++i) joinMembers(arguments[i], parameters[i], caller);
      joinResults(caller, callee);
    }
  }

  // Of a graph's parameters or results: the first run of those whose numbers are not fixed.
  std::span<const NodeId> withoutFixed(std::span<const NodeId> nodes) const {
    const auto isFixed = [this](NodeId node) { return module_.node(node).hasFixedNumbers; };
    const auto first = std::ranges::find_if_not(nodes, isFixed);
    return {first, std::find_if(first, nodes.end(), isFixed)};
  }

  // False unless it is a loop without a condition whose parts fit together; see Binding::kLoopBody.
  bool joinSelfSteeredLoop(NodeId loop) {
    const Callee& body = module_.callees(loop).front();
    if (module_.callees(loop).size() != 1 || body.binding != Binding::kLoopBody || module_.node(loop).hasFixedNumbers ||
        returnsRoot(module_, body.graph))
      return false;
    const std::size_t carried = withoutFixed(ownParameters(module_, body.graph)).size();
    const std::size_t count = withoutFixed(module_.graph(body.graph).roots).size();
    if (carried > count || body.firstOperand + carried > ownOperands(module_, loop).size() ||
        (!module_.types(loop).empty() && module_.types(loop).size() != count))
      return false;
    of(loop).firstOperand = body.firstOperand;
    of(loop).operandCount = static_cast<std::uint32_t>(carried);
    OfGraph& inner = graphs_[body.graph];
    inner.steersItself = true;
    for (ListId* list : {&of(loop).operands, &inner.parameters, &inner.results})
      join(made(of(loop).ports, count), made(*list, count), loop);
    return true;
  }

  void joinResults(NodeId caller, const Callee& callee) {
    const bool isLoop = callee.binding == Binding::kLoopBody;
    if (returnsRoot(module_, callee.graph)) {
      const ListId returned = membersOf(module_.graph(callee.graph).roots[0]);
      if (callee.binding == Binding::kLoopCondition) return pin(returned);
      join(returned, membersOf(caller), caller);
      if (isLoop) join(returned, membersOf(ownParameters(module_, callee.graph)[0]), caller);
      return;
    }
    const std::size_t count = module_.results(callee.graph).size();
    const ListId results = made(graphs_[callee.graph].results, count);
    if (callee.binding == Binding::kLoopCondition) return pin(results);
    join(results, made(of(caller).ports, count), caller);
    if (isLoop) join(results, graphs_[callee.graph].parameters, caller);
    pin(membersOf(caller));
    if (!isLoop) return;
    // A tuple among the results is not followed.
    for (const NodeId parameter : ownParameters(module_, callee.graph)) pin(membersOf(parameter));
  }

  void joinAt(const Graph& graph, GraphId id) {
    OfGraph& own = graphs_[id];
    if (const NodeId captures = capturesOf(module_, id); captures != kNone) {
      lists_[made(own.captured, capturedParameters(module_, id).size())].isUnwritten = true;
      join(own.captured, operandsOf(captures, 0), module_.callers(id)[0]);
    }
    if (graph.isLeftover && module_.callers(id).empty()) {
      made(own.parameters, graph.parameters.size());
      made(own.results, graph.roots.size());
    }
    for (const NodeId root : graph.roots) {
      if (module_.node(root).isTerminator) join(own.results, operandsOf(root, 0));
    }
    const bool isPinned = own.hasOpaqueCaller || isPublic(module_, id);
    for (const NodeId parameter : graph.parameters) {
      if (isPinned || module_.node(parameter).law == Law::kCaptured) pin(membersOf(parameter));
    }
    if (!isPinned) return;
    pin(own.parameters);
    pin(own.results);
    for (const NodeId root : graph.roots) pin(membersOf(root));
  }

  bool makesKnownTuple(NodeId id) const {
    const Node& node = module_.node(id);
    const bool passesOn =
        (node.law == Law::kIdentity || node.law == Law::kBarrier) && module_.dataInputs(id).size() == 1;
    return passesOn || node.opClass == OpClass::kTuple || !module_.callees(id).empty() ||
           (node.opClass == OpClass::kParameter && node.position >= 0);
  }

  void pinUnknownUses(NodeId id) {
    const Slots::OfNode own = slots_.nodes_[id];
    if (module_.node(id).hasFixedNumbers) {
      for (const ListId list : {own.operands, own.ports, membersOf(id)}) pin(list);
    }
    if (own.members == kNone && own.ports == kNone) return;
    if (!makesKnownTuple(id)) pin(own.members);
    for (const EdgeId output : module_.outputs(id)) {
      const Edge& edge = module_.edge(output);
      if (edge.isControl()) continue;
      if (own.ports != kNone && static_cast<std::uint32_t>(edge.port) >= lists_[own.ports].size) pin(own.ports);
      const Node& user = module_.node(edge.consumer);
      const bool takesMember = own.members != kNone && user.opClass == OpClass::kElement && edge.slot == 0 &&
                               static_cast<std::uint32_t>(user.position) < lists_[own.members].size;
      if (!takesMember && !isJoined_[output]) pin(own.members);
    }
  }

  // `holder` owns it unless a caller does.
  SlotGroupId groupOf(ListId id, NodeId holder) {
    if (id == kNone) return kNone;
    List& list = lists_[find(id)];
    if (list.isPinned || list.group != kNone) return list.group;
    list.group = static_cast<SlotGroupId>(slots_.groups_.size());
    slots_.groups_.push_back(
        {static_cast<SlotId>(slots_.count()), list.size, list.owner == kNone ? holder : list.owner, list.isUnwritten});
    slots_.groupOfSlot_.resize(slots_.count() + list.size, list.group);
    return list.group;
  }

  void number(std::span<const NodeId> nodes, ListId list) {
    const SlotGroupId group = nodes.empty() ? kNone : groupOf(list, nodes[0]);
    for (std::uint32_t i = 0; group != kNone && i < nodes.size(); ++i)
      of(nodes[i]).slot = slots_.groups_[group].first + i;
  }

  void makeGroups() {
    for (NodeId id = 0; id < module_.nodes().size(); ++id) {
      Slots::OfNode& own = slots_.nodes_[id];
      if ((own.operands & own.ports & own.members) == kNone) continue;
      for (ListId* list : {&own.operands, &own.ports, &own.members}) *list = groupOf(*list, id);
    }
    for (GraphId id = 0; id < graphs_.size(); ++id) {
      const auto slotted = [&](std::span<const NodeId> nodes) {
        return graphs_[id].steersItself ? withoutFixed(nodes) : nodes;
      };
      number(slotted(ownParameters(module_, id)), graphs_[id].parameters);
      number(capturedParameters(module_, id), graphs_[id].captured);
      const std::vector<NodeId>& roots = module_.graph(id).roots;
      if (!roots.empty() && module_.node(roots[0]).opClass == OpClass::kResult)
        number(slotted(roots), graphs_[id].results);
    }
    for (NodeId id = 0; id < module_.nodes().size(); ++id) {
      if (module_.node(id).opClass != OpClass::kElement || module_.dataInputs(id).empty()) continue;
      const SlotGroupId group = of(module_.dataInputs(id)[0].producer).members;
      if (group != kNone) of(id).slot = slots_.groups_[group].first + module_.node(id).position;
    }
  }

  void collectFeeders() {
    std::vector<Grouped<EdgeId>::Keyed> feeders;
    for (NodeId id = 0; id < module_.nodes().size(); ++id) {
      if (slots_.slotOf(id) == kNone && slots_.ofOperands(id) == kNone) continue;
      const bool isResult = of(id).slot != kNone && module_.node(id).opClass == OpClass::kResult;
      for (const Edge& edge : isResult ? module_.dataInputs(id) : slots_.operandsIn(id))
        feeders.emplace_back(isResult ? of(id).slot : slots_.fedBy(edge), module_.idOf(edge));
    }
    slots_.feeders_ = Grouped<EdgeId>(slots_.count(), feeders);
  }

  Slots& slots_;
  const Module& module_;
  std::vector<List> lists_;
  std::vector<OfGraph> graphs_;
  // By edge: the tuple that it carries has been joined to where it goes.
  std::vector<bool> isJoined_;
};

Slots::Slots(const Module& module) : module_(module) { SlotFinder(*this).run(); }

std::span<const Edge> Slots::operandsIn(NodeId node) const {
  if (ofOperands(node) == kNone) return {};
  return module_.dataInputs(node).subspan(nodes_[node].firstOperand, nodes_[node].operandCount);
}

SlotId Slots::fedBy(const Edge& edge) const {
  const SlotGroupId group = ofOperands(edge.consumer);
  if (group == kNone || edge.isControl()) return kNone;
  const std::uint32_t index = static_cast<std::uint32_t>(edge.slot) - nodes_[edge.consumer].firstOperand;
  return index < nodes_[edge.consumer].operandCount ? groups_[group].first + index : kNone;
}

const Type* Slots::typeOf(SlotId slot) const {
  if (feeders(slot).empty()) return nullptr;
  return module_.typeOf(module_.edge(feeders(slot).front()).source());
}

SlotId Slots::readBy(const Edge& edge) const {
  const SlotGroupId group = ofPorts(edge.producer);
  return group == kNone || edge.isControl() ? kNone : groups_[group].first + edge.port;
}

}  // namespace opdiff
