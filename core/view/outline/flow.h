// How data flows through all the graphs of a module, as far as an outline needs to know.
#pragma once

#include <cstdint>
#include <vector>

#include "core/cost/trip_count.h"
#include "core/graph/module.h"
#include "core/view/outline/telling_ops.h"

namespace opdiff {

enum class FlowRole : std::uint8_t {
  kComputes,
  kPasses,    // hands on what was computed: a reshape, a copy, a tuple
  kSupplies,  // a weight or a constant on its way to its user, or the state that a loop starts with
  kInput,     // data that the model is fed
};

struct Flow {
  // It must outlive this.
  explicit Flow(const Module& flowing);

  bool isLoop(NodeId node) const { return opdiff::isLoop(module, node); }
  bool isStep(NodeId node) const { return roles[node] <= FlowRole::kPasses; }
  bool isWeighty(NodeId node) const { return (kindsInside[node] & kWeightyOps) != 0; }
  // It calls an outer graph, whose nodes speak for themselves.
  bool callsFlow(NodeId node) const {
    return !module.callees(node).empty() && !orders[module.callees(node).front().graph].empty();
  }

  const Module& module;
  // Each after its host's graph, the entry first. Inner ones are fusions and reducers, which count as one op.
  std::vector<GraphId> outerGraphs;
  std::vector<GraphId> innerGraphs;
  // By graph: the first node to call it, or kNone.
  std::vector<NodeId> hosts;
  // By outer graph: producers first, and else as the file has them.
  std::vector<std::vector<NodeId>> orders;

  // These are by node. A node of an inner graph only supplies.
  std::vector<FlowRole> roles;
  std::vector<TellingOp> kinds;
  // Its own, and those of all that it calls.
  std::vector<TellingOps> kindsInside;
  // The most steps that lead to it from the start of the entry.
  std::vector<float> depths;
};

}  // namespace opdiff
