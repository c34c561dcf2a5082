#include "core/view/outline/phases.h"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "core/graph/authored_name.h"

namespace opdiff {
namespace {

// Where people name the nodes, only the forward pass has scopes that say nothing of a phase.
bool isInAuthoredScope(const Flow& flow, NodeId node) {
  return flow.module.family().names == NameTrust::kStable && flow.module.node(node).origin.scope != kRootScope;
}

// What reads a gradient, and has no phase of its own, starts out as the optimiser's.
void markReadersOfGradients(const Flow& flow, GraphId graph, const std::vector<bool>& isUnnamed,
                            std::vector<Phase>& phases) {
  for (const NodeId node : flow.orders[graph]) {
    if (phases[node] != Phase::kNoPhase || !flow.isStep(node)) continue;
    // A forward loop is handed the lists in which it saves values for its gradient.
    if (flow.isLoop(node) && isInAuthoredScope(flow, node)) continue;
    Phase latest = Phase::kNoPhase;
    for (const Edge& edge : flow.module.dataInputs(node)) latest = std::max(latest, phases[edge.producer]);
    const bool takesOver = isUnnamed[node] && flow.kinds[node] != TellingOp::kUpdate;
    phases[node] = takesOver || latest < Phase::kBackward ? latest : Phase::kOptimiser;
  }
}

// What comes before a step of some phase cannot be of a later one.
void inheritFromUsers(const Flow& flow, GraphId graph, const std::vector<bool>& isUnnamed, std::vector<Phase>& phases) {
  // JAX marks all of both passes, where TensorFlow marks only most of the backward one.
  const bool marksAll = flow.module.family().names != NameTrust::kStable;
  const std::vector<NodeId>& roots = flow.module.graph(graph).roots;
  for (const NodeId node : flow.orders[graph] | std::views::reverse) {
    if (phases[node] == Phase::kForward || phases[node] == Phase::kBackward || !flow.isStep(node)) continue;
    Phase earliest = Phase::kOptimiser;
    bool isUsed = false;
    for (const EdgeId id : flow.module.outputs(node)) {
      const Edge& edge = flow.module.edge(id);
      // All results meet in the root, which says nothing of any.
      const bool isRoot =
          flow.roles[edge.consumer] != FlowRole::kComputes && flow.module.outputs(edge.consumer).empty();
      if (edge.isControl() || isRoot || phases[edge.consumer] == Phase::kNoPhase) continue;
      isUsed = true;
      earliest = std::min(earliest, phases[edge.consumer]);
    }
    if (phases[node] == Phase::kOptimiser) {
      if (!marksAll || isUnnamed[node]) phases[node] = std::max(earliest, Phase::kBackward);
    } else {
      // What has a scope and only feeds a gradient is still the forward op that the author wrote.
      const bool isAuthored = isInAuthoredScope(flow, node) && earliest == Phase::kBackward;
      const bool isLeftOver = flow.module.outputs(node).empty() && std::ranges::count(roots, node) == 0;
      phases[node] = (isUsed || marksAll) && !isAuthored && !isLeftOver ? earliest : Phase::kForward;
    }
  }
}

bool readsState(const Flow& flow, NodeId node) {
  return std::ranges::any_of(flow.module.dataInputs(node), [&](const Edge& edge) {
    const OpClass source = flow.module.node(edge.producer).opClass;
    return !flow.isStep(edge.producer) && (source == OpClass::kParameter || source == OpClass::kElement);
  });
}

}  // namespace

Phase phaseOfLevel(std::string_view level) {
  static const RE2 kOptimiser(R"((?i)(?:n?adam(?:w|ax)?|sgd|rms_?prop|ada(?:grad|delta|factor)|lamb|lion|ftrl|)"
                              R"(gradientdescent|optimi[sz]er|apply_(?:gradients|updates))(?:_\d+)?)");
  if (marksBackward(level)) return Phase::kBackward;
  if (marksDifferentiation(level)) return Phase::kForward;
  return RE2::FullMatch({level.data(), level.size()}, kOptimiser) ? Phase::kOptimiser : Phase::kNoPhase;
}

void completePhases(const Flow& flow, GraphId graph, const std::vector<bool>& isUnnamed, std::vector<Phase>& phases) {
  const std::vector<NodeId>& order = flow.orders[graph];
  if (std::ranges::none_of(order, [&](NodeId node) { return phases[node] == Phase::kBackward; })) {
    for (const NodeId node : order) phases[node] = Phase::kNoPhase;
    return;
  }
  markReadersOfGradients(flow, graph, isUnnamed, phases);
  inheritFromUsers(flow, graph, isUnnamed, phases);
  const auto updates = [&](NodeId node) {
    return phases[node] == Phase::kOptimiser && flow.roles[node] == FlowRole::kComputes &&
           (isInAuthoredScope(flow, node) || readsState(flow, node));
  };
  if (std::ranges::any_of(order, updates)) return;
  // The program only returns its gradients.
  for (const NodeId node : order) phases[node] = std::min(phases[node], Phase::kBackward);
}

}  // namespace opdiff
