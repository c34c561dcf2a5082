#include <algorithm>
#include <utility>

#include "core/diff/form/simplify.h"
#include "core/diff/form/unfolder.h"
#include "core/graph/dimensions.h"
#include "core/graph/layers.h"

namespace opdiff {

void Unfolder::runNode(NodeId id) {
  const Node& node = module_.node(id);
  TermValue& value = states_[id].value;
  if (node.opClass == OpClass::kParameter && node.position >= 0) {
    terms_.formOfNode[id] = formOfBorder(node.graph);
    // Its attributes, such as a sharding, still hold where its graph is inlined.
    if (value.term != terms_.termOfNode[id] && node.captured == kNone && !isPlain(id))
      value = add(TermKind::kOp, id, labels_.ofAnnotations(module_.attributes(id)), inOrder({&value, 1}));
    return;
  }
  states_[id].isAlias =
      node.purity == Purity::kReference || ((node.law == Law::kIdentity || movesElements(node.law)) && readsAlias(id));
  std::optional<TermValue> unfolded;
  const bool mayDissolve = node.opClass == OpClass::kParameter || (!node.isExported && !touchesAll(id));
  if (mayDissolve && node.law == Law::kReduction) {
    unfolded = addShortReduction(id);
  } else if (mayDissolve && !module_.callees(id).empty()) {
    if (canOpen(id)) unfolded = open(id);
  } else if (mayDissolve && (node.law != Law::kNothing || node.opClass != OpClass::kCompute)) {
    unfolded = applyLaw(id);
  }
  value = unfolded ? *unfolded : addOp(id);
  const Symbol name = module_.graph(node.graph).isTraced ? Symbol() : labels_.anchors().nameOfOutput(node);
  if (!name.empty() && node.opClass != OpClass::kParameter)
    value = add(TermKind::kNamed, id, name.hash(), std::array{Use{{value.term, std::max(value.port, 0)}}});
}

Form Unfolder::formOfBorder(GraphId graph) const {
  const std::span<const NodeId> callers = module_.callers(graph);
  return !callers.empty() && module_.callees(callers[0])[0].binding == Binding::kCall ? Form::kCalls : Form::kPassing;
}

std::optional<TermValue> Unfolder::applyLaw(NodeId id) {
  const Node& node = module_.node(id);
  const std::span<const Edge> inputs = module_.dataInputs(id);
  if (node.opClass == OpClass::kParameter || node.opClass == OpClass::kConstant)
    return inputs.empty() ? variableOf(id) : addOp(id);
  if (!isPlain(id)) return std::nullopt;
  if (node.opClass == OpClass::kTuple || node.opClass == OpClass::kResult) {
    terms_.formOfNode[id] = formOfBorder(node.graph);
    return node.opClass == OpClass::kResult && inputs.size() == 1 ? valueOf(inputs[0]) : addTuple(id, valuesOf(inputs));
  }
  if (node.opClass == OpClass::kElement && inputs.size() == 1 && node.position >= 0) return takeElement(id);
  if (node.law == Law::kIdentity && keepsValues(id)) {
    terms_.formOfNode[id] = Form::kIdentities;
    return asPorts(id, valuesOf(inputs));
  }
  if (node.law == Law::kBarrier && keepsValues(id)) return passBarrier(id);
  if (node.law == Law::kDynamicSlice && invariants_ != nullptr && place_.seal == kNone) return readRow(id);
  return movesElements(node.law) && !inputs.empty() ? addView(id) : std::nullopt;
}

TermValue Unfolder::asPorts(NodeId node, const Values& values) {
  return values.size() == 1 ? values[0] : TermValue{addTuple(node, values).term, kAllPorts};
}

TermValue Unfolder::takeElement(NodeId id) {
  const TermValue member = memberOf(valueOf(module_.dataInputs(id)[0]), module_.node(id).position, id);
  // People know a carried value by the element that unpacks it.
  Term& term = terms_[member.term];
  const Type* named = term.origin == kNone ? nullptr : module_.typeOf({term.origin});
  if ((term.kind == TermKind::kCarried || term.kind == TermKind::kExit) && named != nullptr && named->isTuple)
    term.origin = id;
  return member;
}

bool Unfolder::keepsValues(NodeId id) const {
  const Node& node = module_.node(id);
  const std::span<const Edge> inputs = module_.dataInputs(id);
  const bool isDataflow = module_.graph(node.graph).isDataflow;
  return !inputs.empty() && (isDataflow || inputs.size() == module_.types(id).size()) &&
         std::ranges::all_of(inputs, [&](const Edge& edge) {
           const Node& producer = module_.node(edge.producer);
           if (labels_.ofDevice(node.device) != 0 && node.device != producer.device) return false;
           const Type* given = module_.typeOf(edge.source());
           return isDataflow || (given != nullptr && !given->isUnknown() &&
                                 labels_.ofValue(given) == labels_.ofValue(module_.types(id)[edge.slot]));
         });
}

TermValue Unfolder::passBarrier(NodeId id) {
  const Values operands = valuesOf(module_.dataInputs(id));
  const TermValue set = add(TermKind::kSet, id, 0, {});
  std::vector<Use> all;
  Values results;
  for (std::int32_t port = 0; port < std::ssize(operands); ++port) {
    results.push_back(
        mapLeaves(module_.typeOf({id, port}), {&operands[port], 1}, id, [&](std::span<const TermValue> leaf) {
          all.push_back({leaf[0], Use::kUnordered});
          return add(TermKind::kBarrier, id, 0, std::array{Use{leaf[0]}, Use{set, Use::kFrame}});
        }));
  }
  tieToFrame(all);
  terms_.setUses(set.term, all);
  terms_.termOfNode[id] = set.term;
  return asPorts(id, results);
}

const Type* Unfolder::typeOf(const Edge& edge) {
  const Type* written = module_.typeOf(edge.source());
  if (written != nullptr && written->isShaped()) return written;
  const TermValue value = terms_.resolved(valueOf(edge));
  const Term& term = terms_[value.term];
  if (term.kind == TermKind::kView) return terms_.views[term.number].result;
  return term.kind == TermKind::kOp || term.kind == TermKind::kInput ? module_.typeOf({term.origin, value.port})
                                                                     : written;
}

std::optional<TermValue> Unfolder::addView(NodeId id) {
  const Edge& operand = module_.dataInputs(id)[0];
  if (mayHaveStaleShapes_ && constantBehind(module_, operand.source()) == kNone) return std::nullopt;
  const ViewId view = terms_.views.of(module_, id, typeOf(operand));
  return view == kNone ? std::nullopt : std::optional(viewOf(id, operand, view));
}

// A model that was given an open batch size afterwards still records its inner shapes for the old one.
bool Unfolder::mayHaveStaleShapes(const Module& module) {
  const Graph& entry = module.graph(module.entry());
  return entry.isDataflow && std::ranges::any_of(entry.parameters, [&](NodeId id) {
           const Type* type = module.typeOf({id});
           return module.node(id).synthetic && (type == nullptr || !dimensionsOf(*type));
         });
}

TermValue Unfolder::viewOf(NodeId id, const Edge& operand, ViewId view) {
  const TermValue value = add(TermKind::kView, id, 0, std::array{Use{valueOf(operand)}}, view);
  terms_.termOfNode[id] = value.term;
  simplifyTerm(labels_, terms_, value.term);
  return value;
}

std::optional<TermValue> Unfolder::addShortReduction(NodeId id) {
  const std::span<const Edge> inputs = module_.dataInputs(id);
  if (inputs.size() != 2 || module_.callees(id).size() != 1 || place_.seal != kNone) return std::nullopt;
  const ViewId elements = terms_.views.of(module_, id, typeOf(inputs[0]));
  if (elements == kNone || !terms_.views[elements].keepsOrder()) return std::nullopt;
  const ViewId initial = terms_.views.of(module_, id, typeOf(inputs[1]));
  const Graph& reducer = module_.graph(module_.callees(id)[0].graph);
  const auto adds = [this](NodeId node) { return module_.node(node).law == Law::kSum && isPlain(node); };
  // The views say all that its dimensions do.
  const auto saysMore = [this](const Attribute& each) {
    return each.key != "dimensions" && labels_.ofAnnotations({&each, 1}) != 0;
  };
  if (initial == kNone || reducer.shorthand.empty() || std::ranges::none_of(reducer.nodes, adds) ||
      purityOf(id) != Purity::kTotal || std::ranges::any_of(module_.attributes(id), saysMore))
    return std::nullopt;
  const std::array addends{Use{viewOf(id, inputs[0], elements), Use::kUnordered},
                           Use{viewOf(id, inputs[1], initial), Use::kUnordered}};
  const TermValue sum = add(TermKind::kOp, id, labelOfGroup(id), addends);
  terms_[sum.term].law = Law::kSum;
  terms_[sum.term].isBareSum = true;
  terms_.termOfNode[id] = sum.term;
  return sum;
}

bool Unfolder::isBareSum(TermId term) const {
  const std::span<const Use> uses = terms_.uses(term);
  if (terms_[term].law != Law::kSum || uses.empty() || uses.back().isConstraint()) return false;
  const NodeId id = terms_[term].origin;
  const Type* made = module_.typeOf({id});
  // A dataflow graph's sum may broadcast.
  if (module_.graph(module_.node(id).graph).isDataflow || made == nullptr) return false;
  return isPlain(id) && std::ranges::all_of(module_.dataInputs(id), [&](const Edge& edge) {
           const Type* given = module_.typeOf(edge.source());
           return given != nullptr && labels_.ofValue(given) == labels_.ofValue(made);
         });
}

std::optional<TermValue> Unfolder::readRow(NodeId id) {
  const std::span<const Edge> inputs = module_.dataInputs(id);
  return inputs.size() < 2 ? std::nullopt : stacks_.read(id, valueOf(inputs[0]), valueOf(inputs[1]));
}

TermValue Unfolder::addInput(NodeId id, std::uint32_t level) {
  const TermValue value = add(TermKind::kInput, id, labels_.ofNode(module_, id), {}, level);
  terms_[value.term].isDistinct = module_.node(id).position < 0 || labels_.withholds(module_.attributes(id));
  terms_.termOfNode[id] = value.term;
  return value;
}

TermValue Unfolder::variableOf(NodeId id) {
  hasFailed_ |= !module_.dataInputs(id).empty();
  if (terms_.termOfNode[id] != kNone) return {terms_.termOfNode[id]};
  return module_.node(id).opClass == OpClass::kConstant && !hasFailed_ ? addOp(id) : addInput(id, 0);
}

bool Unfolder::readsAlias(NodeId id) const {
  return std::ranges::any_of(module_.dataInputs(id),
                             [this](const Edge& edge) { return states_[edge.producer].isAlias; });
}

bool Unfolder::touchesAll(NodeId id) const {
  const Node& node = module_.node(id);
  if (!module_.graph(node.graph).isDataflow || module_.dataInputs(id).empty()) return false;
  const auto isAwaited = [this](EdgeId edge) { return module_.edge(edge).isControl(); };
  // One that cannot fail itself is waited for in place of what feeds it, unless its value is wanted too.
  const bool mayFail = node.purity == Purity::kPartial || node.law == Law::kIdentity ||
                       std::ranges::all_of(module_.outputs(id), isAwaited);
  const bool isCheck = node.purity <= Purity::kPartial && mayFail && module_.callees(id).empty() &&
                       std::ranges::any_of(module_.outputs(id), isAwaited);
  return isCheck || readsAlias(id);
}

Purity Unfolder::purityOf(NodeId id) const {
  const Node& node = module_.node(id);
  if (node.opClass == OpClass::kParameter || node.opClass == OpClass::kConstant || node.synthetic)
    return Purity::kTotal;
  return node.effect != Effect::kPure || touchesAll(id) ? Purity::kWrites : node.purity;
}

bool Unfolder::feedsCapturedVariable(NodeId caller, const Edge& edge) const {
  if (module_.callees(caller).size() != 1 || module_.callees(caller)[0].binding != Binding::kCall) return false;
  const std::vector<NodeId>& parameters = module_.graph(module_.callees(caller)[0].graph).parameters;
  return edge.slot < std::ssize(parameters) && module_.node(parameters[edge.slot]).captured != kNone;
}

TermValue Unfolder::addOp(NodeId id) {
  const Node& node = module_.node(id);
  const bool isDataflow = module_.graph(node.graph).isDataflow;
  Purity purity = purityOf(id);
  const bool regroups =
      (node.law == Law::kSum || node.law == Law::kProduct) && purity <= Purity::kPartial && !node.isExported;
  bool isUnbounded = !isDataflow || purity == Purity::kReference || touchesAll(id);
  Hash label = regroups ? labelOfGroup(id) : labels_.ofNode(module_, id);
  std::vector<Use> uses = std::move(spareUses_);
  uses.clear();
  for (const Edge& edge : ownOperands(module_, id)) {
    if (!feedsCapturedVariable(id, edge))
      uses.push_back({valueOf(edge), node.commutative ? Use::kUnordered : operandRole(node, edge)});
  }
  for (const Callee& callee : module_.callees(id)) {
    const Closed closed = closedEnd(callee.graph, id);
    uses.push_back({{closed.end}, static_cast<std::uint32_t>(ownOperands(module_, id).size() + uses.size())});
    label = mixHash(label, callee.role.hash());
    isUnbounded |= closed.purity > Purity::kPartial;
    purity = std::max(purity, closed.purity > Purity::kPartial ? Purity::kWrites : closed.purity);
    // It may never end.
    if (callee.binding == Binding::kLoopBody) purity = std::max(purity, Purity::kPartial);
  }
  if (purity != Purity::kTotal) tieToFrame(uses);
  if (purity == Purity::kTotal && place_.seal != kNone && node.opClass != OpClass::kConstant)
    uses.push_back({{place_.seal}, Use::kFrame});
  strongest_ = std::max(strongest_, purity);
  const TermId term = add(TermKind::kOp, id, label, uses, node.law == Law::kSeeded ? states_[id].draws++ : 0).term;
  spareUses_ = std::move(uses);
  terms_[term].law = regroups ? node.law : Law::kNothing;
  terms_[term].isBareSum = isBareSum(term);
  terms_[term].isZero = labels_.numberIn(module_, id) == 0;
  terms_[term].isDistinct = purity >= Purity::kDraws || node.law == Law::kResource || node.isExported ||
                            node.opClass == OpClass::kParameter || labels_.withholds(module_.attributes(id));
  terms_.termOfNode[id] = term;
  if (purity == Purity::kReads || purity >= Purity::kWrites) {
    const Access access = isUnbounded                ? Access::kWritesAll
                          : purity == Purity::kReads ? Access::kReads
                                                     : Access::kWrites;
    states_[id].done = order_.after(term, access, order_.latestOf(states_[id].done, place_.start));
  }
  return {term};
}

Hash Unfolder::labelOfGroup(NodeId id) const {
  const Node& node = module_.node(id);
  Hash label = mixHash(static_cast<Hash>(node.law), labels_.ofAnnotations(module_.attributes(id))) +
               labels_.ofDevice(node.device);
  // Only a dataflow graph has several ops for one sum. Two dialects may mean different things by theirs.
  if (!module_.graph(node.graph).isDataflow) label += node.op.hash();
  for (const Type* type : module_.types(id))
    label = mixHash(label, module_.graph(node.graph).isDataflow ? type->element.hash() : labels_.ofValue(type));
  return label;
}

}  // namespace opdiff
