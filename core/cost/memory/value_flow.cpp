#include "core/cost/memory/value_flow.h"

#include <algorithm>
#include <span>

#include "core/graph/borders.h"
#include "core/graph/cost_rules.h"
#include "core/read/buffers/declared_aliases.h"

namespace opdiff {
namespace {

// What is known of a value for finding its maker.
struct ValueLineage {
  // It has the maker of this one.
  FlowValueId follows = kNone;
  // What it is a copy of.
  FlowValueId original = kNone;
  // It only joins the values that reach it by several ways.
  bool isPhi = false;
  // It is made of constants alone, as an array of zeros is.
  bool isFill = false;
};

// The values of one run of one node, by part.
struct ResultSpan {
  std::uint32_t start = 0;
  std::uint32_t count = 0;
  // The last position that holds or reads them all.
  std::uint32_t until = 0;
};

// A graph while it is being walked.
struct GraphVisit {
  GraphId graph = kNone;
  NodeId caller = kNone;
  const Callee* callee = nullptr;
  std::uint32_t start = 0;
  bool isOnOtherThread = false;
  // In the graph's nodes.
  std::size_t next = 0;
  // How many of that node's callees have been walked, and the first value that they defined.
  std::size_t calleesDone = 0;
  FlowValueId firstOfCallees = 0;
};

bool isLoopPart(const Callee& callee) {
  return callee.binding == Binding::kLoopBody || callee.binding == Binding::kLoopCondition;
}

class ValueTracer {
 public:
  ValueTracer(const Module& module, TypeParts& parts, const AssignedParts* assigned)
      : module_(module),
        parts_(parts),
        assigned_(assigned),
        spanOf_(module.nodes().size(), kNone),
        walks_(module.graphs().size(), Walk::kNever) {}

  ValueFlow trace() && {
    enter(module_.entry(), kNone, nullptr);
    while (!visits_.empty()) step();
    for (const FlowValueId value : valuesOf(rootOf(module_.entry()))) {
      if (value != kNone) flow_.results.push_back(value);
    }
    for (const ResultSpan& span : spans_) {
      for (std::uint32_t i = 0; i < span.count; ++i) keepUntil(pool_[span.start + i], span.until);
    }
    for (FlowValue& value : flow_.values) value.last = std::min(value.last, now() - 1);
    findMakers();
    operandStarts_.push_back(operands_.size());
    flow_.operands = Grouped<FlowValueId>::fromRuns(std::move(operandStarts_), std::move(operands_));
    return std::move(flow_);
  }

 private:
  enum class Walk : std::uint8_t { kNever, kUnderWay, kDone };

  // The walk

  std::uint32_t now() const { return flow_.schedule.size(); }

  void enter(GraphId graph, NodeId caller, const Callee* callee) {
    walks_[graph] = Walk::kUnderWay;
    const bool isOnOtherThread =
        caller != kNone && (visits_.back().isOnOtherThread || habitsOf(module_, caller).leavesThread);
    visits_.push_back(
        {.graph = graph, .caller = caller, .callee = callee, .start = now(), .isOnOtherThread = isOnOtherThread});
  }

  void step() {
    GraphVisit& visit = visits_.back();
    const std::vector<NodeId>& nodes = module_.graph(visit.graph).nodes;
    if (visit.next == nodes.size()) {
      holdUntilNow(rootOf(visit.graph));
      walks_[visit.graph] = Walk::kDone;
      visits_.pop_back();
      return;
    }
    const NodeId node = nodes[visit.next];
    const std::span<const Callee> callees = module_.callees(node);
    if (visit.calleesDone == 0) visit.firstOfCallees = flow_.values.size();
    if (visit.calleesDone < callees.size() && (visit.calleesDone > 0 || walksCallees(node))) {
      // A loop lists its body first, and runs its condition first.
      const std::size_t done = visit.calleesDone++;
      const Callee& callee = callees[isLoopPart(callees.front()) ? callees.size() - 1 - done : done];
      if (mayWalk(callee.graph)) enter(callee.graph, node, &callee);
      return;
    }
    run(node, visit);
    ++visit.next;
    visit.calleesDone = 0;
  }

  bool mayWalk(GraphId graph) const {
    constexpr std::size_t kTimesTheModule = 4;
    constexpr std::size_t kAlwaysAffordable = 1 << 16;
    if (graph == kNone || walks_[graph] == Walk::kUnderWay) return false;
    const std::size_t budget = kAlwaysAffordable + kTimesTheModule * (module_.nodes().size() + module_.edges().size());
    return walks_[graph] == Walk::kNever || (assigned_ == nullptr && pool_.size() + operands_.size() < budget);
  }

  bool walksCallees(NodeId node) const {
    if (module_.node(node).opClass == OpClass::kFusion) return false;
    return std::ranges::all_of(module_.callees(node), [&](const Callee& callee) {
      // An assignment gives a callee's results one buffer, whoever calls it.
      const bool isSeen = assigned_ != nullptr && callee.graph != kNone && walks_[callee.graph] == Walk::kDone;
      return callee.binding != Binding::kOpaque && (isSeen || mayWalk(callee.graph));
    });
  }

  // Looking values up

  NodeId rootOf(GraphId graph) const {
    const std::vector<NodeId>& roots = module_.graph(graph).roots;
    return roots.empty() ? kNone : roots.front();
  }

  NodeId operandOf(NodeId node, std::size_t slot) const {
    const std::span<const Edge> inputs = module_.dataInputs(node);
    return slot < inputs.size() ? inputs[slot].producer : kNone;
  }

  // Of its latest run. Empty if it has not run.
  std::span<const FlowValueId> valuesOf(NodeId node) const {
    if (node == kNone || spanOf_[node] == kNone) return {};
    const ResultSpan& span = spans_[spanOf_[node]];
    return std::span(pool_).subspan(span.start, span.count);
  }

  FlowValueId valueAt(NodeId node, std::uint32_t part) const {
    const std::span<const FlowValueId> values = valuesOf(node);
    return part < values.size() ? values[part] : kNone;
  }

  // Of a tuple's member. Empty if there is none.
  std::span<const FlowValueId> valuesOf(NodeId node, std::size_t member) {
    const std::span<const FlowValueId> values = valuesOf(node);
    if (values.empty()) return {};
    const Type& type = resultType(module_, node);
    if (member >= type.members.size()) return {};
    return values.subspan(parts_.startOf(type, member), parts_.count(*type.members[member]));
  }

  // Uses

  void keepUntil(FlowValueId value, std::uint32_t position) {
    if (value != kNone) flow_.values[value].last = std::max(flow_.values[value].last, position);
  }

  void holdUntilNow(NodeId node) {
    if (node != kNone && spanOf_[node] != kNone) spans_[spanOf_[node]].until = now();
  }

  void readOperands(NodeId node, bool calleesWalked) {
    const OpClass opClass = module_.node(node).opClass;
    // A callee reads for its call, and a loop's first state is dead once the body has begun.
    const bool leavesItToCallee =
        calleesWalked && (opClass == OpClass::kCall || isLoopPart(module_.callees(node).front()));
    operandStarts_.push_back(operands_.size());
    for (const Edge& edge : module_.dataInputs(node)) {
      operands_.push_back(valueAt(edge.producer, 0));
      if (opClass == OpClass::kElement) {
        keepUntil(operands_.back(), now());
      } else if (!leavesItToCallee) {
        holdUntilNow(edge.producer);
      }
    }
  }

  // What a node hands on. Each of these fills in `handed_`, which has kNone for the parts that the node defines.

  void handOn(std::span<const FlowValueId> values) {
    if (values.size() == handed_.size()) std::ranges::copy(values, handed_.begin());
  }

  void handOnAsMember(const Type& type, std::size_t member, std::span<const FlowValueId> values) {
    if (member >= type.members.size() || values.size() != parts_.count(*type.members[member])) return;
    std::ranges::copy(values, handed_.begin() + parts_.startOf(type, member));
  }

  // A copy gives (result, operand, …), and the others (operands, result, …), unless they give the result alone.
  void handOnAtStart(NodeId node, const Type& type, bool calleesWalked) {
    const auto isResultAlone = [&](EdgeId use) {
      const NodeId user = module_.edge(use).consumer;
      const OpHabits habits = habitsOf(module_, user);
      return habits.endsAsync && !habits.startsAsync && resultType(module_, user).shape == type.shape;
    };
    if (type.members.size() < 2 || std::ranges::any_of(module_.outputs(node), isResultAlone)) return;
    if (calleesWalked) handOnAsMember(type, 1, valuesOf(rootOf(module_.callees(node).front().graph)));
    const std::size_t echo = module_.node(node).opClass == OpClass::kCopy ? 1 : 0;
    const Type& echoed = *type.members[echo];
    const std::span<const Edge> inputs = module_.dataInputs(node);
    if (!inputs.empty() && resultType(module_, inputs.front().producer).shape == echoed.shape) {
      return handOnAsMember(type, echo, valuesOf(inputs.front().producer));
    }
    for (std::size_t i = 0; i < std::min(inputs.size(), echoed.members.size()); ++i) {
      const std::span<const FlowValueId> values = valuesOf(inputs[i].producer);
      if (values.size() != parts_.count(*echoed.members[i])) continue;
      std::ranges::copy(values, handed_.begin() + parts_.startOf(type, echo) + parts_.startOf(echoed, i));
    }
  }

  // `start` is the op that began the work, or one that has continued it.
  void handOnFromStart(NodeId node, const Type& type, NodeId start, bool isEnd) {
    auto [firstValue, endValue] = underWay_[start];
    if (isEnd) {
      // The callee runs until now.
      for (; firstValue < endValue; ++firstValue) keepUntil(firstValue, now());
      underWay_[start] = {};
    } else {
      underWay_[node] = {firstValue, endValue};
    }
    const Type& started = resultType(module_, start);
    if (started.shape == type.shape) return handOn(valuesOf(start));
    const std::size_t result = module_.node(node).opClass == OpClass::kCopy ? 0 : 1;
    if (result < started.members.size() && started.members[result]->shape == type.shape) {
      return handOn(valuesOf(start, result));
    }
    // What was received, and a token.
    handOnAsMember(type, 0, valuesOf(start, 0));
  }

  void handOnAsync(NodeId node, const Type& type, const OpHabits& habits, const GraphVisit& visit) {
    if (!habits.endsAsync) {
      if (module_.node(node).law != Law::kReceives) handOnAtStart(node, type, visit.calleesDone > 0);
      underWay_[node] = {visit.firstOfCallees, flow_.values.size()};
    } else if (const NodeId start = operandOf(node, 0); start != kNone) {
      handOnFromStart(node, type, start, !habits.startsAsync);
    }
  }

  // Returns how many of its parts, from the first on, every compiler has it define.
  std::size_t handOnOperands(NodeId id, const Type& type, const OpHabits& habits, const GraphVisit& visit) {
    const Node& node = module_.node(id);
    const NodeId first = operandOf(id, 0);
    if (habits.startsAsync || habits.endsAsync) {
      handOnAsync(id, type, habits, visit);
      return habits.endsAsync ? 0 : 1;
    }
    if (node.opClass == OpClass::kTuple) {
      for (const Edge& edge : module_.dataInputs(id)) handOnAsMember(type, edge.slot, valuesOf(edge.producer));
      return 1;
    }
    if (node.opClass == OpClass::kCopy) {
      // Of a tuple, only the table is copied.
      handOn(valuesOf(first));
      handed_.front() = kNone;
      return 1;
    }
    if (!node.ownsBuffer || node.law == Law::kBarrier || habits.passesOperand) {
      handOn(node.opClass == OpClass::kElement ? valuesOf(first, node.position) : valuesOf(first));
      return 0;
    }
    // Some keep constants in the code.
    return node.opClass == OpClass::kConstant ? 0 : handed_.size();
  }

  // Defining values

  // `isExpected` says whether the graph alone calls for a value here.
  bool defines(ResultPart place, bool isExpected) const {
    return assigned_ == nullptr ? isExpected : assigned_->contains(place);
  }

  void noteUnassigned(ResultPart place, const Type& type) {
    if (assigned_ == nullptr || flow_.unassigned || visits_.back().isOnOtherThread) return;
    if (bufferBytes(type).value_or(0) > 0) flow_.unassigned = place;
  }

  FlowValueId define(ResultPart place, const Type& type, std::uint32_t first, const ValueLineage& lineage) {
    flow_.values.push_back({.place = place, .type = &type, .first = first, .last = now()});
    lineages_.push_back(lineage);
    return flow_.values.size() - 1;
  }

  void alias(FlowValueId one, FlowValueId other) {
    if (one != kNone && other != kNone && one != other) flow_.aliases.emplace_back(one, other);
  }

  ValueLineage lineageOf(NodeId node) const {
    const auto isFixed = [&](const Edge& edge) {
      const FlowValueId value = valueAt(edge.producer, 0);
      return module_.node(edge.producer).opClass == OpClass::kConstant || (value != kNone && lineages_[value].isFill);
    };
    const bool isCopy = module_.node(node).opClass == OpClass::kCopy;
    return {.original = isCopy ? valueAt(operandOf(node, 0), 0) : kNone,
            .isFill =
                module_.node(node).purity == Purity::kTotal && std::ranges::all_of(module_.dataInputs(node), isFixed)};
  }

  void runOp(NodeId node, const Type& type, const GraphVisit& visit) {
    // A fusion's habits take long to find, and none of them bears on the flow.
    const OpHabits habits = module_.node(node).opClass == OpClass::kFusion ? OpHabits() : habitsOf(module_, node);
    const std::size_t requiredParts = handOnOperands(node, type, habits, visit);
    const ValueLineage lineage = lineageOf(node);
    // What a start neither echoes nor takes from its callee, it defines.
    const bool isStart = habits.startsAsync && !habits.endsAsync && !habits.leavesThread;
    for (std::uint32_t part = 0; part < handed_.size(); ++part) {
      if (defines({node, part}, handed_[part] == kNone)) {
        handed_[part] = define({node, part}, parts_.part(type, part), now(), lineage);
      } else if (part < requiredParts || (isStart && handed_[part] == kNone)) {
        noteUnassigned({node, part}, parts_.part(type, part));
      }
    }
    for (const DeclaredAlias& declared : declaredAliases(module_, node)) {
      const NodeId operand = operandOf(node, declared.input);
      if (operand == kNone) continue;
      const std::optional<std::uint32_t> from = parts_.find(resultType(module_, operand), declared.inputIndex);
      const std::optional<std::uint32_t> to = parts_.find(type, declared.resultIndex);
      if (from && to) alias(valueAt(operand, *from), handed_[*to]);
    }
  }

  void runParameter(NodeId node, const Type& type, const GraphVisit& visit) {
    const bool isArgument = visit.callee == nullptr;
    if (!isArgument) {
      const std::span<const Edge> arguments = argumentsOf(module_, visit.caller, *visit.callee);
      const auto position = static_cast<std::size_t>(module_.node(node).position);
      const NodeId argument = position < arguments.size() ? arguments[position].producer : kNone;
      handOn(valuesOf(argument));
      if (visit.callee->binding == Binding::kLoopBody) holdUntilNow(argument);
    }
    for (std::uint32_t part = 0; part < handed_.size(); ++part) {
      if (defines({node, part}, isArgument || isLoopPart(*visit.callee))) {
        const FlowValueId given = handed_[part];
        handed_[part] =
            define({node, part}, parts_.part(type, part), visit.start, {.follows = given, .isPhi = !isArgument});
        alias(given, handed_[part]);
      } else if (isArgument) {
        noteUnassigned({node, part}, parts_.part(type, part));
      }
    }
  }

  // Calls and branches give their callees' results, which are joined where they differ.
  void runCaller(NodeId node, const Type& type, const GraphVisit& visit) {
    const std::span<const Callee> callees = module_.callees(node);
    const auto isComputed = [&](FlowValueId value) {
      return value != kNone && value >= visit.firstOfCallees && !lineages_[value].isFill &&
             lineages_[value].original == kNone;
    };
    for (std::uint32_t part = 0; part < handed_.size(); ++part) {
      FlowValueId result = valueAt(rootOf(callees.front().graph), part);
      bool differs = false;
      for (const Callee& callee : callees.subspan(1)) {
        const FlowValueId other = valueAt(rootOf(callee.graph), part);
        differs |= other != result;
        alias(other, result);
        if (!isComputed(result) && isComputed(other)) result = other;
      }
      handed_[part] = result;
      if (defines({node, part}, differs)) {
        handed_[part] = define({node, part}, parts_.part(type, part), now(), {.follows = result, .isPhi = true});
        alias(result, handed_[part]);
      } else if (differs) {
        noteUnassigned({node, part}, parts_.part(type, part));
      }
    }
  }

  NodeId parameterOf(GraphId graph) const {
    const std::vector<NodeId>& parameters = module_.graph(graph).parameters;
    return parameters.empty() ? kNone : parameters.front();
  }

  void runLoop(NodeId loop, const Type& type, const GraphVisit& visit) {
    const std::span<const Callee> callees = module_.callees(loop);
    const GraphId body = callees.front().graph;
    handOn(valuesOf(operandOf(loop, 0)));
    for (std::uint32_t part = 0; part < handed_.size(); ++part) {
      const FlowValueId initial = handed_[part];
      const FlowValueId update = valueAt(rootOf(body), part);
      const bool varies = update != kNone && update != valueAt(parameterOf(body), part);
      const Type& partType = parts_.part(type, part);
      if (defines({loop, part}, varies)) {
        handed_[part] = define({loop, part}, partType, now(), {.follows = varies ? update : initial, .isPhi = true});
        alias(initial, handed_[part]);
        alias(update, handed_[part]);
      } else if (varies) {
        noteUnassigned({loop, part}, partType);
      }
      if (!varies) continue;
      for (const Callee& callee : callees) followUpdate({parameterOf(callee.graph), part}, partType, initial, update);
      creditUpdate(initial, update, visit.firstOfCallees);
    }
  }

  void followUpdate(ResultPart parameter, const Type& type, FlowValueId initial, FlowValueId update) {
    if (const FlowValueId state = valueAt(parameter.first, parameter.second); state != kNone && state != initial) {
      lineages_[state].follows = update;
    } else if (parameter.first != kNone) {
      noteUnassigned(parameter, type);
    }
  }

  // The copies and fills that set a loop's state up, and a copy that ends a turn, are there for the update's sake.
  void creditUpdate(FlowValueId initial, FlowValueId update, FlowValueId firstInLoop) {
    if (ValueLineage& last = lineages_[update]; last.original != kNone && last.original >= firstInLoop) {
      last.follows = last.original;
    }
    if (initial == kNone || (lineages_[initial].original == kNone && !lineages_[initial].isFill)) return;
    lineages_[initial].follows = update;
    const FlowValueId original = lineages_[initial].original;
    if (original != kNone && lineages_[original].isFill && lineages_[original].follows == kNone) {
      lineages_[original].follows = update;
    }
  }

  void run(NodeId node, const GraphVisit& visit) {
    const Type& type = resultType(module_, node);
    const bool calleesWalked = visit.calleesDone > 0;
    handed_.assign(parts_.count(type), kNone);
    readOperands(node, calleesWalked);
    if (module_.node(node).opClass == OpClass::kParameter) {
      runParameter(node, type, visit);
    } else if (!calleesWalked || habitsOf(module_, node).startsAsync) {
      runOp(node, type, visit);
    } else if (isLoopPart(module_.callees(node).front())) {
      runLoop(node, type, visit);
    } else {
      runCaller(node, type, visit);
    }
    spanOf_[node] = spans_.size();
    spans_.push_back({static_cast<std::uint32_t>(pool_.size()), static_cast<std::uint32_t>(handed_.size()), now()});
    pool_.insert(pool_.end(), handed_.begin(), handed_.end());
    flow_.schedule.push_back(node);
  }

  // Blame

  FlowValueId followed(FlowValueId value) const {
    const ValueLineage& lineage = lineages_[value];
    const bool copiesState = lineage.original != kNone && lineages_[lineage.original].isPhi;
    return lineage.follows == kNone && copiesState ? lineage.original : lineage.follows;
  }

  // A loop that swaps its states leads in a circle. The last instruction on the way then has to do.
  void findMakers() {
    std::vector<bool> isReached(flow_.values.size());
    std::vector<FlowValueId> path;
    for (FlowValueId start = 0; start < flow_.values.size(); ++start) {
      NodeId maker = flow_.values[start].place.first;
      FlowValueId value = start;
      for (path.clear(); value != kNone && !isReached[value]; value = followed(value)) {
        isReached[value] = true;
        path.push_back(value);
        if (!lineages_[value].isPhi) maker = flow_.values[value].place.first;
      }
      if (value != kNone && flow_.values[value].maker != kNone) maker = flow_.values[value].maker;
      for (const FlowValueId each : path) flow_.values[each].maker = maker;
    }
  }

  const Module& module_;
  TypeParts& parts_;
  const AssignedParts* assigned_;
  ValueFlow flow_;
  // By value.
  std::vector<ValueLineage> lineages_;
  std::vector<FlowValueId> pool_;
  std::vector<ResultSpan> spans_;
  // By node, in `spans_`.
  std::vector<std::uint32_t> spanOf_;
  std::vector<FlowValueId> handed_;
  std::vector<FlowValueId> operands_;
  std::vector<std::uint32_t> operandStarts_;
  std::vector<GraphVisit> visits_;
  std::vector<Walk> walks_;
  // The ops that have started asynchronous work, each with the range of values that its callee defines.
  absl::flat_hash_map<NodeId, std::pair<FlowValueId, FlowValueId>> underWay_;
};

}  // namespace

ValueFlow traceValues(const Module& module, TypeParts& parts, const AssignedParts* assigned) {
  return ValueTracer(module, parts, assigned).trace();
}

}  // namespace opdiff
