#include "core/diff/form/unfold.h"

#include <algorithm>
#include <future>
#include <utility>

#include "core/base/status.h"
#include "core/diff/form/unfolder.h"
#include "core/graph/interface.h"

namespace opdiff {
namespace {

auto onBothSides(bool usesTwoThreads, const auto& work) {
  auto after =
      std::async(usesTwoThreads ? std::launch::async | std::launch::deferred : std::launch::deferred, work, kAfter);
  return std::array{work(kBefore), after.get()};
}

}  // namespace

Unfolder::Outcome Unfolder::runGraph(GraphId id, std::span<const TermValue> parameters, const Place& place) {
  const Graph& graph = module_.graph(id);
  const Place outer = std::exchange(place_, place);
  for (std::size_t i = 0; !hasFailed_ && i < parameters.size(); ++i) states_[graph.parameters[i]].value = parameters[i];
  Moment lastInLine = kNone;
  Outcome outcome;
  for (const NodeId node : plan_.orderOf(id)) {
    if (hasFailed_) break;
    const bool isInLine = module_.node(node).effect != Effect::kPure && !labels_.rules().ignores(Aspect::kSchedule);
    const Moment start = order_.latestOf(startOf(node), isInLine ? lastInLine : kNone);
    states_[node].done = start;
    runNode(node);
    if (isInLine) lastInLine = states_[node].done;
    const bool alwaysRuns = (!graph.isDataflow || graph.isTraced || graph.kind != GraphKind::kTopLevel ||
                             labels_.rules().ignores(Aspect::kControl)) &&
                            states_[node].done != start;
    if (alwaysRuns || module_.node(node).opClass == OpClass::kResult)
      outcome.done = order_.latestOf(outcome.done, states_[node].done);
  }
  if (!hasFailed_) outcome.results = resultsOf(id);
  place_ = outer;
  return outcome;
}

Moment Unfolder::startOf(NodeId node) {
  Moment start = kNone;
  for (const Edge& edge : labels_.rules().ignores(Aspect::kControl) ? module_.dataInputs(node) : module_.inputs(node))
    start = order_.latestOf(start, states_[edge.producer].done);
  return start;
}

Unfolder::Values Unfolder::resultsOf(GraphId graph) {
  Values results;
  for (const NodeId root : module_.graph(graph).roots) {
    if (!module_.node(root).isTerminator) results.push_back(states_[root].value);
    if (module_.node(root).isTerminator)
      std::ranges::copy(valuesOf(module_.dataInputs(root)), std::back_inserter(results));
  }
  return results;
}

Unfolder::Values Unfolder::parametersOf(GraphId graph, Values own) {
  if (const NodeId captures = capturesOf(module_, graph); captures != kNone)
    std::ranges::copy(valuesOf(module_.dataInputs(captures)), std::back_inserter(own));
  hasFailed_ |= own.size() != module_.graph(graph).parameters.size();
  return own;
}

Unfolder::Closed Unfolder::closedEnd(GraphId id, NodeId owner) {
  const bool captures = !capturedParameters(module_, id).empty();
  if (const auto found = closed_.find(id); !captures && found != closed_.end()) return found->second;
  Place place{.level = captures ? place_.level + 1 : 0};
  if (captures) place.frame = add(TermKind::kFrame, owner, 0, {}, place.level).term;
  std::vector<Use> uses;
  Values own;
  for (const NodeId parameter : ownParameters(module_, id)) {
    const NodeId variable = module_.node(parameter).captured;
    own.push_back(variable == kNone ? addInput(parameter, place.level) : variableOf(variable));
    if (variable == kNone) uses.push_back({own.back(), Use::kDeclared});
  }
  const Purity outer = std::exchange(strongest_, Purity::kTotal);
  // Its end serves callers in other arms too.
  std::vector<Arm> arms = std::exchange(arms_, {});
  const Outcome outcome = runGraph(id, parametersOf(id, std::move(own)), place);
  arms_ = std::move(arms);
  std::ranges::copy(inOrder(outcome.results), std::back_inserter(uses));
  if (!hasFailed_) addOtherResults(id, uses);
  const std::vector<NodeId>& roots = module_.graph(id).roots;
  const Hash terminator =
      !roots.empty() && module_.node(roots[0]).isTerminator ? labels_.ofAnnotations(module_.attributes(roots[0])) : 0;
  const Type* returned = fixesRootLayout(module_, id) ? module_.typeOf({roots[0]}) : nullptr;
  const Hash label =
      labels_.ofAttributes(module_.graph(id).attributes) + terminator + (returned ? labels_.ofType(returned) : 0);
  const TermId end = add(TermKind::kEnd, roots.empty() ? kNone : roots[0], label, uses, place.level).term;
  terms_[end].graph = id;
  order_.after(end, Access::kAwaits, outcome.done);
  return closed_[id] = {end, std::exchange(strongest_, outer)};
}

bool Unfolder::isOtherResult(NodeId id) const {
  const Node& node = module_.node(id);
  if (node.opClass == OpClass::kResult) return node.position < 0 && !isPlain(id);
  return labels_.anchors().isOutput(node) || canBeFed(module_, id) ||
         (module_.graph(node.graph).isTraced && module_.types(id).empty() && module_.inputs(id).empty() &&
          module_.outputs(id).empty() && !isPlain(id));
}

void Unfolder::addOtherResults(GraphId id, std::vector<Use>& uses) {
  const Graph& graph = module_.graph(id);
  for (const NodeId node : graph.nodes) {
    const TermValue value{states_[node].value.term, std::max(states_[node].value.port, 0)};
    if (module_.node(node).opClass == OpClass::kParameter && module_.node(node).position < 0 &&
        module_.node(node).external == External::kNothing)
      uses.push_back({value, Use::kDeclared});
    if (!isOtherResult(node)) continue;
    const TermId end =
        add(TermKind::kEnd, node, labels_.anchors().nameOfOutput(module_.node(node)).hash(), inOrder({&value, 1})).term;
    // Each output of a graph that was not traced is run by itself.
    if (!graph.isTraced) order_.after(end, Access::kAwaits, states_[node].done);
    uses.push_back({{end}, Use::kUnordered});
  }
}

absl::StatusOr<Sided<Unfolding>> unfold(const ModulePair& modules, const TermLabels& labels,
                                        const Sided<Invariants>* invariants, bool usesTwoThreads) {
  const auto plans = onBothSides(usesTwoThreads, [&](Side side) { return UnfoldingPlan::of(*modules[side]); });
  for (const auto& plan : plans) OPDIFF_RETURN_IF_ERROR(plan.status());
  const bool inlinesAll = !plans[kBefore]->explodes() && !plans[kAfter]->explodes();
  auto terms = onBothSides(usesTwoThreads, [&](Side side) {
    return Unfolder(*modules[side], labels, *plans[side], inlinesAll, invariants ? &(*invariants)[side] : nullptr)
        .run();
  });
  for (const auto& side : terms) OPDIFF_RETURN_IF_ERROR(side.status());
  return Sided<Unfolding>{*std::move(terms[kBefore]), *std::move(terms[kAfter])};
}

absl::StatusOr<Sided<TermGraph>> withEffectsInOrder(const ModulePair& modules, Sided<Unfolding> unfoldings,
                                                    bool usesTwoThreads) {
  const auto areInOrder = onBothSides(usesTwoThreads, [&](Side side) {
    auto& [terms, order] = unfoldings[side];
    return order.attach(*modules[side], terms, mostOrderSteps(modules[side]->nodes().size()));
  });
  if (!areInOrder[kBefore] || !areInOrder[kAfter])
    return absl::FailedPreconditionError("there are too many side effects to put in order");
  return Sided<TermGraph>{std::move(unfoldings[kBefore].terms), std::move(unfoldings[kAfter].terms)};
}

}  // namespace opdiff
