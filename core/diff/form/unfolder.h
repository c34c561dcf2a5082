// The class behind unfold.h, whose three parts have a file each.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <vector>

#include "core/diff/fingerprints.h"
#include "core/diff/form/bounds.h"
#include "core/diff/form/effect_order.h"
#include "core/diff/form/labels.h"
#include "core/diff/form/plan.h"
#include "core/diff/form/stacks.h"
#include "core/diff/form/unfold.h"
#include "core/graph/borders.h"

namespace opdiff {

// Runs a module on terms in the place of values. Recurses along calls and the nesting of tuples, never along edges.
class Unfolder {
 public:
  Unfolder(const Module& module, const TermLabels& labels, const UnfoldingPlan& plan, bool inlinesAll,
           const Invariants* invariants)
      : module_(module),
        labels_(labels),
        plan_(plan),
        inlinesAll_(inlinesAll),
        invariants_(invariants),
        stacks_(module, labels, terms_),
        states_(module.nodes().size()) {
    for (GraphId graph = 0; graph < module.graphs().size(); ++graph)
      isInlinable_.push_back(!module.callers(graph).empty() && canInline(graph));
    terms_.reserve(module.nodes().size() + module.graphs().size());
    terms_.termOfNode.assign(module.nodes().size(), kNone);
    terms_.formOfNode.assign(module.nodes().size(), Form::kPassing);
  }

  absl::StatusOr<Unfolding> run() && {
    std::vector<Use> ends;
    for (GraphId graph = 0; graph < module_.graphs().size(); ++graph) {
      if (isPublic(module_, graph))
        ends.push_back(
            {{closedEnd(graph, kNone).end},
             graph == module_.entry() && module_.graph(graph).kind == GraphKind::kTopLevel ? 0 : Use::kUnordered});
    }
    terms_.top = add(TermKind::kSet, kNone, 0, ends).term;
    if (hasFailed_) return absl::FailedPreconditionError("a graph is damaged, or too large once its calls are inlined");
    for (const TermId carried : carried_) terms_.invariants.push_back(terms_.isReplaced(carried));
    return Unfolding{std::move(terms_), std::move(order_)};
  }

 private:
  using Values = std::vector<TermValue>;
  using Access = EffectOrder::Access;

  // In the place of a port: the term is a tuple of the node's results.
  static constexpr std::int32_t kAllPorts = -1;

  struct State {
    TermValue value;
    // When it and all that it waits for have run.
    Moment done = kNone;
    std::uint32_t draws = 0;
    // Its result shares the memory of a variable.
    bool isAlias = false;
  };
  // Where the nodes in hand run.
  struct Place {
    TermId frame = kNone;
    // Of the innermost call whose attributes apply to all that it holds.
    TermId seal = kNone;
    std::uint32_t level = 0;
    Moment start = kNone;
    NodeId caller = kNone;
  };
  struct Outcome {
    Values results;
    Moment done = kNone;
  };
  struct Arm {
    TermValue selector;
    Hash label = 0;
    std::uint32_t index = 0;
  };
  struct Closed {
    TermId end = kNone;
    Purity purity = Purity::kTotal;
  };

  static std::vector<Use> inOrder(std::span<const TermValue> values) {
    std::vector<Use> uses;
    uses.reserve(values.size());
    for (const TermValue& value : values) uses.push_back({value, static_cast<std::uint32_t>(uses.size())});
    return uses;
  }

  TermValue add(TermKind kind, NodeId origin, Hash label, std::span<const Use> uses, std::uint32_t number = 0) {
    hasFailed_ |= terms_.size() + terms_.useCount() > mostTerms(module_.nodes().size() + module_.edges().size());
    const Term term{.label = mixHash(label + number, static_cast<Hash>(kind)),
                    .origin = origin,
                    .caller = place_.caller,
                    .number = number,
                    .kind = kind};
    return {terms_.add(term, uses)};
  }
  TermValue addTuple(NodeId origin, std::span<const TermValue> members) {
    return add(TermKind::kTuple, origin, 0, inOrder(members));
  }
  void tieToFrame(std::vector<Use>& uses) const {
    if (place_.frame != kNone) uses.push_back({{place_.frame}, Use::kFrame});
  }

  TermValue valueOf(const Edge& edge) { return arms_.empty() ? givenBy(edge) : decided(givenBy(edge)); }
  TermValue givenBy(const Edge& edge) {
    const TermValue value = states_[edge.producer].value;
    hasFailed_ |= !module_.types(edge.producer).empty() && edge.port >= std::ssize(module_.types(edge.producer));
    if (value.port == kAllPorts) {
      if (static_cast<std::uint32_t>(edge.port) < terms_[value.term].useCount)
        return terms_.operand(value.term, edge.port);
      hasFailed_ = true;
      return {value.term};
    }
    constexpr Hash kNamedPort = 1U << 30U;
    return {value.term,
            value.port +
                (edge.port >= 0 ? edge.port : static_cast<std::int32_t>(portHash(edge) % kNamedPort + kNamedPort))};
  }
  Values valuesOf(std::span<const Edge> edges) {
    Values values;
    values.reserve(edges.size());
    for (const Edge& edge : edges) values.push_back(valueOf(edge));
    return values;
  }

  TermValue memberOf(TermValue tuple, std::uint32_t index, NodeId origin) {
    tuple = terms_.resolved(tuple);
    if (terms_[tuple.term].kind == TermKind::kTuple && index < terms_[tuple.term].useCount)
      return terms_.operand(tuple.term, index);
    return add(TermKind::kMember, origin, 0, inOrder({&tuple, 1}), index);
  }

  // Calls `make(leaves)` for the values at each place in tuples of this type, and packs what it gives alike.
  template <typename Make>
  TermValue mapLeaves(const Type* type, std::span<const TermValue> values, NodeId origin, const Make& make) {
    if (type == nullptr || !type->isTuple) return make(values);
    Values packed;
    Values members(values.size());
    for (std::uint32_t i = 0; i < type->members.size(); ++i) {
      for (std::size_t j = 0; j < values.size(); ++j) members[j] = memberOf(values[j], i, origin);
      packed.push_back(mapLeaves(type->members[i], members, origin, make));
    }
    return addTuple(origin, packed);
  }

  bool isPlain(NodeId node) const {
    return labels_.ofAnnotations(module_.attributes(node)) == 0 && module_.callees(node).empty();
  }

  // Graphs, in unfold.cpp
  // `parameters` are by position.
  Outcome runGraph(GraphId id, std::span<const TermValue> parameters, const Place& place);
  Moment startOf(NodeId node);
  Values resultsOf(GraphId graph);
  Values parametersOf(GraphId graph, Values own);
  // Runs a graph on parameters of its own. What it captures stays what it is outside.
  Closed closedEnd(GraphId id, NodeId owner);
  // A gradient, a note on the signature, and what is fetched by name.
  bool isOtherResult(NodeId id) const;
  void addOtherResults(GraphId id, std::vector<Use>& uses);

  // Nodes, in unfold_nodes.cpp
  void runNode(NodeId id);
  Form formOfBorder(GraphId graph) const;
  std::optional<TermValue> applyLaw(NodeId id);
  TermValue asPorts(NodeId node, const Values& values);
  TermValue takeElement(NodeId id);
  bool keepsValues(NodeId id) const;
  TermValue passBarrier(NodeId id);
  // A function may leave out the shape of a parameter, which is known where it is inlined.
  const Type* typeOf(const Edge& edge);
  static bool mayHaveStaleShapes(const Module& module);
  std::optional<TermValue> addView(NodeId id);
  TermValue viewOf(NodeId id, const Edge& operand, ViewId view);
  // A reduction that adds one element to its initial value is a sum of two views.
  std::optional<TermValue> addShortReduction(NodeId id);
  bool isBareSum(TermId term) const;
  std::optional<TermValue> readRow(NodeId id);
  TermValue addInput(NodeId id, std::uint32_t level);
  // One term however often the node is met: a placeholder, a constant, or what a model's functions capture.
  TermValue variableOf(NodeId id);
  bool readsAlias(NodeId id) const;
  // Whether it counts as touching anything, whatever its op: it uses a variable's memory, or is run for its failure.
  bool touchesAll(NodeId id) const;
  Purity purityOf(NodeId id) const;
  // A parameter that always stands for one variable is that variable, whatever its place.
  bool feedsCapturedVariable(NodeId caller, const Edge& edge) const;
  TermValue addOp(NodeId id);
  Hash labelOfGroup(NodeId id) const;

  // Calls, branches and loops, in unfold_borders.cpp
  bool canOpen(NodeId id) const;
  bool canInline(GraphId id) const;
  TermValue open(NodeId id);
  Outcome runCallee(NodeId caller, const Callee& callee, const Place& place);
  Outcome inlineCall(NodeId id, Place place);
  Hash labelOfBorder(NodeId id) const;
  Outcome openBranch(NodeId id, Place place);
  // What the value comes to in the arms in hand: see unfold.h.
  TermValue decided(TermValue value);
  Outcome openLoop(NodeId id, Place place);
  TermValue addCarried(NodeId parameter, TermValue first, std::uint32_t level);
  // As mapLeaves, but it takes the carried values as they were made, even those that have since been replaced.
  template <typename Make>
  TermValue mapCarried(const Type* type, TermValue carried, TermValue next, NodeId origin, const Make& make);
  TermValue closeCarried(NodeId loop, TermId carried, TermValue next, TermId turn, std::uint32_t level);

  const Module& module_;
  const TermLabels& labels_;
  const UnfoldingPlan& plan_;
  bool inlinesAll_;
  // Null unless residuals are followed.
  const Invariants* invariants_;
  // By graph.
  std::vector<bool> isInlinable_;
  TermGraph terms_;
  Stacks stacks_;
  EffectOrder order_;
  const bool mayHaveStaleShapes_ = mayHaveStaleShapes(module_);
  // By node, from the last time that its graph was run.
  std::vector<State> states_;
  absl::flat_hash_map<GraphId, Closed> closed_;
  Place place_;
  // Of the branches around the nodes in hand.
  std::vector<Arm> arms_;
  // Of the ops since the loop or the closed graph in hand began.
  Purity strongest_ = Purity::kTotal;
  std::vector<TermId> carried_;
  std::vector<Use> spareUses_;
  bool hasFailed_ = false;
};

}  // namespace opdiff
