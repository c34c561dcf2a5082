#include "core/view/outline/products.h"

#include <algorithm>
#include <ranges>

#include "core/graph/contents.h"

namespace opdiff {
namespace {

constexpr int kMostConversions = 6;
// One such result may be a residual connection, or a cache.
constexpr int kFewestUpdatesOfTraining = 2;

// What the value was before it was converted, reshaped or broadcast.
NodeId unconverted(const Module& module, NodeId value) {
  for (int steps = 0; steps < kMostConversions && module.dataInputs(value).size() == 1; ++steps)
    value = module.dataInputs(value).front().producer;
  return value;
}

// Indices compared with an iota. Two iotas make a mask.
bool isOneHot(const Module& module, NodeId value) {
  const NodeId source = unconverted(module, value);
  const auto isIota = [&](const Edge& edge) {
    return module.node(unconverted(module, edge.producer)).op.view().ends_with("iota");
  };
  return module.node(source).op.view().ends_with("compare") &&
         std::ranges::count_if(module.dataInputs(source), isIota) == 1;
}

// It leads to an update, and to no further weighty op, as the gradient of an activation would.
void markWeightGradients(Flow& flow, std::span<const NodeId> order) {
  const auto isUpdate = [&](NodeId node) { return flow.kinds[node] == TellingOp::kUpdate; };
  if (std::ranges::count_if(order, isUpdate) < kFewestUpdatesOfTraining) return;
  const auto isWeight = [&](const Edge& edge) { return flow.roles[edge.producer] == FlowRole::kSupplies; };
  std::vector<TellingOps> downstream(flow.kinds.size());
  for (const NodeId node : order | std::views::reverse) {
    const std::span<const Edge> inputs = flow.module.dataInputs(node);
    const TellingOps later = downstream[node];
    for (const Edge& edge : inputs) downstream[edge.producer] |= later | flow.kindsInside[node];
    if ((later & (kWeightyOps | setOf(TellingOp::kUpdate))) == setOf(TellingOp::kUpdate) &&
        (flow.kindsInside[node] & kProducts) != 0 && !flow.callsFlow(node) && std::ranges::none_of(inputs, isWeight))
      flow.kindsInside[node] |= setOf(TellingOp::kWeightGradient);
  }
}

bool picksTop(const Flow& flow, NodeId node) {
  const TellingOps inside = flow.kindsInside[node];
  const Node& own = flow.module.node(node);
  // A compiler may have made a sort of it.
  const bool isSort = own.op.view().ends_with("sort") && primitiveOf(flow.module, node) == "top_k";
  return (inside & kProducts) == 0 && (isSort || (inside & setOf(TellingOp::kTopK)) != 0);
}

// The last of each that a value depends on, as places in its graph's order, from 1.
struct Ancestry {
  std::size_t product = 0;
  std::size_t choice = 0;
};

void markRoutersAmong(Flow& flow, std::span<const NodeId> order, std::vector<Ancestry>& ancestries) {
  for (std::size_t place = 0; const NodeId node : order) {
    ++place;
    Ancestry& own = ancestries[node];
    for (const Edge& edge : flow.module.dataInputs(node)) {
      if (flow.module.node(edge.producer).graph != flow.module.node(node).graph) continue;
      own.product = std::max(own.product, ancestries[edge.producer].product);
      own.choice = std::max(own.choice, ancestries[edge.producer].choice);
    }
    if ((flow.kindsInside[node] & kProducts) != 0) own.product = place;
    // The results meet in the root, whatever they are.
    if (flow.roles[node] == FlowRole::kComputes && !flow.module.node(node).isTerminator && own.choice > 0) {
      const NodeId choice = order[own.choice - 1];
      if (own.product > ancestries[choice].product) flow.kinds[choice] = TellingOp::kRouter;
    }
    if (own.product > 0 && picksTop(flow, node)) own.choice = place;
  }
}

}  // namespace

void markRouters(Flow& flow) {
  std::vector<Ancestry> ancestries;
  for (const GraphId graph : flow.outerGraphs) {
    if (std::ranges::none_of(flow.orders[graph], [&](NodeId node) { return picksTop(flow, node); })) continue;
    ancestries.resize(flow.kinds.size());
    markRoutersAmong(flow, flow.orders[graph], ancestries);
  }
}

void markPurposesOfProducts(Flow& flow) {
  const std::vector<NodeId>& order = flow.orders[flow.module.entry()];
  markWeightGradients(flow, order);
  // Later ones pick a label or route to an expert.
  const auto first = std::ranges::find_if(order, [&](NodeId node) { return flow.isWeighty(node); });
  const auto selects = [&](const Edge& edge) { return isOneHot(flow.module, edge.producer); };
  if (first != order.end() && flow.kinds[*first] == TellingOp::kDot &&
      std::ranges::any_of(flow.module.dataInputs(*first), selects))
    flow.kindsInside[*first] |= setOf(TellingOp::kOneHotProduct);
}

}  // namespace opdiff
