#include <algorithm>
#include <utility>

#include "core/diff/form/simplify.h"
#include "core/diff/form/unfolder.h"

namespace opdiff {

bool Unfolder::canOpen(NodeId id) const {
  const Node& node = module_.node(id);
  if (node.hasFixedNumbers || labels_.ofDevice(node.device) != 0 || !isBound(module_, id)) return false;
  if (module_.callees(id)[0].binding == Binding::kCall) {
    // These speak of its results, and not of what it holds.
    const auto placesResults = [this](const Attribute& each) {
      return (each.facet == Facet::kSharding || each.facet == Facet::kLayout) && labels_.ofAnnotations({&each, 1}) != 0;
    };
    return isInlinable_[module_.callees(id)[0].graph] && std::ranges::none_of(module_.attributes(id), placesResults);
  }
  return std::ranges::all_of(module_.callees(id), [this](const Callee& callee) { return isInlinable_[callee.graph]; });
}

bool Unfolder::canInline(GraphId id) const {
  const Graph& graph = module_.graph(id);
  if ((!inlinesAll_ && !plan_.isCheap(id)) || labels_.ofAnnotations(graph.attributes) != 0) return false;
  if (graph.roots.empty() && !graph.isDataflow) return false;
  return std::ranges::none_of(graph.nodes, [this](NodeId node) {
    return (module_.node(node).isTerminator || module_.node(node).opClass == OpClass::kResult) && !isPlain(node);
  });
}

TermValue Unfolder::open(NodeId id) {
  const Callee& first = module_.callees(id)[0];
  Place place = place_;
  place.start = order_.latestOf(place_.start, states_[id].done);
  const Outcome outcome = first.binding == Binding::kCall     ? inlineCall(id, place)
                          : first.binding == Binding::kBranch ? openBranch(id, place)
                                                              : openLoop(id, place);
  states_[id].done = order_.latestOf(states_[id].done, outcome.done);
  return asPorts(id, outcome.results);
}

Unfolder::Outcome Unfolder::runCallee(NodeId caller, const Callee& callee, const Place& place) {
  return runGraph(callee.graph, parametersOf(callee.graph, valuesOf(argumentsOf(module_, caller, callee))), place);
}

Unfolder::Outcome Unfolder::inlineCall(NodeId id, Place place) {
  terms_.formOfNode[id] = Form::kCalls;
  const Callee& callee = module_.callees(id)[0];
  if (module_.callers(callee.graph).size() > 1 && place.caller == kNone) place.caller = id;
  if (labels_.ofAnnotations(module_.attributes(id)) != 0) {
    std::vector<Use> around;
    tieToFrame(around);
    place.frame = place.seal = add(TermKind::kFrame, id, labelOfBorder(id), around).term;
  }
  return runCallee(id, callee, place);
}

Hash Unfolder::labelOfBorder(NodeId id) const {
  Hash label = labels_.ofAnnotations(module_.attributes(id));
  for (const Callee& callee : module_.callees(id)) label = mixHash(label, callee.role.hash());
  return label;
}

Unfolder::Outcome Unfolder::openBranch(NodeId id, Place place) {
  const Hash label = labelOfBorder(id);
  const TermValue selector = valueOf(module_.dataInputs(id)[0]);
  std::vector<Use> deciders{{selector}};
  tieToFrame(deciders);
  std::vector<Values> arms;
  Outcome outcome;
  for (const Callee& callee : module_.callees(id)) {
    place.frame = add(TermKind::kFrame, id, label, deciders, arms.size()).term;
    arms_.push_back({selector, label, static_cast<std::uint32_t>(arms.size())});
    Outcome arm = runCallee(id, callee, place);
    arms_.pop_back();
    outcome.done = order_.latestOf(outcome.done, arm.done);
    hasFailed_ |= !arms.empty() && arm.results.size() != arms[0].size();
    arms.push_back(std::move(arm.results));
  }
  const auto choose = [&](std::span<const TermValue> leaves) {
    Values operands{selector};
    operands.insert(operands.end(), leaves.begin(), leaves.end());
    const TermValue choice = add(TermKind::kChoice, id, label, inOrder(operands));
    simplifyTerm(labels_, terms_, choice.term);
    return choice;
  };
  for (std::int32_t port = 0; !hasFailed_ && port < std::ssize(arms[0]); ++port) {
    Values offered;
    for (const Values& arm : arms) offered.push_back(arm[port]);
    outcome.results.push_back(mapLeaves(module_.typeOf({id, port}), offered, id, choose));
  }
  return outcome;
}

TermValue Unfolder::decided(TermValue value) {
  for (;;) {
    const TermId id = terms_.resolved(value).term;
    if (terms_[id].kind != TermKind::kChoice) return value;
    const auto arm = std::ranges::find_if(arms_, [&](const Arm& each) {
      return terms_.resolved(each.selector) == terms_.operand(id, 0) && each.label == labelOfBorder(terms_[id].origin);
    });
    if (arm == arms_.end()) return value;
    terms_.mayHaveResiduals = true;
    if (invariants_ == nullptr) return value;
    value = terms_.operand(id, 1 + arm->index);
  }
}

Unfolder::Outcome Unfolder::openLoop(NodeId id, Place place) {
  const std::span<const Callee> callees = module_.callees(id);
  const Callee& body = *std::ranges::find(callees, Binding::kLoopBody, &Callee::binding);
  const Callee& condition = *std::ranges::find(callees, Binding::kLoopCondition, &Callee::binding);
  const std::span<const NodeId> parameters = ownParameters(module_, body.graph);
  ++place.level;
  Values carried = valuesOf(argumentsOf(module_, id, body));
  // No earlier term depends on the loop.
  const TermId turn = add(TermKind::kFrame, id, labelOfBorder(id), {}, 2 * place.level).term;
  for (std::size_t i = 0; i < carried.size(); ++i) {
    carried[i] =
        mapLeaves(module_.typeOf({parameters[i]}), {&carried[i], 1}, parameters[i],
                  [&](std::span<const TermValue> first) { return addCarried(parameters[i], first[0], place.level); });
  }

  const Purity outer = std::exchange(strongest_, Purity::kPartial);
  place.frame = add(TermKind::kFrame, id, 0, std::array{Use{{turn}, Use::kFrame}}, 2 * place.level + 1).term;
  const Outcome test = runGraph(condition.graph, parametersOf(condition.graph, carried), place);
  place.frame = turn;
  place.start = order_.latestOf(place.start, test.done);
  const Outcome next = runGraph(body.graph, parametersOf(body.graph, carried), place);
  // The effects of two like loops come one after the other, and those of one loop take turns.
  terms_[turn].isDistinct = strongest_ > Purity::kPartial;
  strongest_ = std::max(strongest_, outer);
  if (hasFailed_) return {};

  // A loop may never end, so it stays in its frame.
  std::vector<Use> deciders{{test.results[0]}};
  tieToFrame(deciders);
  terms_.setUses(turn, deciders);
  Outcome outcome{.done = order_.latestOf(test.done, next.done)};
  const auto firstExit = static_cast<TermId>(terms_.size());
  for (std::size_t i = 0; i < carried.size(); ++i) {
    const auto leave = [&](std::span<const TermValue> leaves) {
      return closeCarried(id, leaves[0].term, leaves[1], turn, place.level);
    };
    outcome.results.push_back(mapCarried(module_.typeOf({parameters[i]}), carried[i], next.results[i], id, leave));
  }
  for (TermId exit = firstExit; exit < terms_.size(); ++exit) terms_.mayHaveResiduals |= stacks_.note(exit);
  return outcome;
}

TermValue Unfolder::addCarried(NodeId parameter, TermValue first, std::uint32_t level) {
  const TermValue carried = add(TermKind::kCarried, parameter, 0, inOrder(std::array{first, first}), level);
  if (invariants_ != nullptr && (*invariants_)[carried_.size()]) terms_[carried.term].replacement = first;
  carried_.push_back(carried.term);
  return carried;
}

template <typename Make>
TermValue Unfolder::mapCarried(const Type* type, TermValue carried, TermValue next, NodeId origin, const Make& make) {
  if (type == nullptr || !type->isTuple) return make(std::array{carried, next});
  Values packed;
  for (std::uint32_t i = 0; i < type->members.size(); ++i)
    packed.push_back(
        mapCarried(type->members[i], terms_.uses(carried.term)[i].value, memberOf(next, i, origin), origin, make));
  return addTuple(origin, packed);
}

TermValue Unfolder::closeCarried(NodeId loop, TermId carried, TermValue next, TermId turn, std::uint32_t level) {
  terms_.uses(carried)[1].value = next;
  if (simplifyTerm(labels_, terms_, carried))
    terms_.mayHaveResiduals |= terms_[terms_.resolved({carried}).term].kind == TermKind::kChoice;
  const TermValue exit = add(TermKind::kExit, loop, 0, std::array{Use{{carried}}, Use{{turn}, Use::kFrame}}, level);
  simplifyTerm(labels_, terms_, exit.term);
  return exit;
}

}  // namespace opdiff
